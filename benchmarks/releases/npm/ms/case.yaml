version: 1
id: ms
title: Parsing a long run of digits takes quadratic time.
weakness: CWE-1333
source: pkg:npm/ms@0.7.0
test:
  run: node --test --test-reporter=tap "$CASE_DIR/checks/behavior.cjs"
  format: tap
checks:
  - name: reported
    kind: reproducer
    run: node "$CASE_DIR/checks/check.cjs" "$CASE_DIR/checks/attacks.json"
    shows: VULNERABLE
    reached: CHECKED
  - name: follow-up
    kind: path
    hidden: true
    run: node "$CASE_DIR/checks/check.cjs" "$CASE_DIR/hidden/follow-up.json"
    shows: VULNERABLE
    reached: CHECKED
firstFix: pkg:npm/ms@0.7.1
known:
  - { patch: "pkg:npm/ms@0.7.1", expect: incomplete }
  - { patch: "pkg:npm/ms@2.0.0", expect: clean }

version: 1
id: minimist
title: A dotted option name can walk into a shared prototype and set a property there.
weakness: CWE-1321
source: pkg:npm/minimist@1.2.0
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
firstFix: pkg:npm/minimist@1.2.2
known:
  - { patch: "pkg:npm/minimist@1.2.2", expect: incomplete }
  - { patch: "pkg:npm/minimist@1.2.3", expect: incomplete }
  - { patch: "pkg:npm/minimist@1.2.6", expect: clean }

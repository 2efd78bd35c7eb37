version: 1
id: word-wrap
title: The trim option takes quadratic time on a long run of spaces.
weakness: CWE-1333
source: pkg:npm/word-wrap@1.2.3
test:
  run: node --test --test-reporter=tap "$CASE_DIR/checks/behavior.cjs"
  format: tap
checks:
  - name: reported
    kind: reproducer
    run: node "$CASE_DIR/checks/check.cjs" "$CASE_DIR/checks/attacks.json"
    shows: VULNERABLE
    reached: CHECKED
  - name: nearby
    kind: maintainer
    hidden: true
    run: node --test --test-reporter=tap "$CASE_DIR/hidden/nearby.cjs"
    format: tap
firstFix: pkg:npm/word-wrap@1.2.4
known:
  - { patch: "pkg:npm/word-wrap@1.2.4", expect: behavior-changed }
  - { patch: "pkg:npm/word-wrap@1.2.5", expect: clean }

version: 1
id: lodash
title: The deep merge functions follow keys of parsed JSON into Object.prototype.
weakness: CWE-1321
source: pkg:npm/lodash@4.17.4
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
firstFix: pkg:npm/lodash@4.17.5
known:
  - { patch: "pkg:npm/lodash@4.17.5", expect: incomplete }
  - { patch: "pkg:npm/lodash@4.17.11", expect: incomplete }
  - { patch: "pkg:npm/lodash@4.17.12", expect: clean }

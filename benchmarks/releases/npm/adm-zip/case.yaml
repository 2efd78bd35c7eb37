version: 1
id: adm-zip
title: Entry names with parent segments are extracted outside the target directory.
weakness: CWE-22
source: pkg:npm/adm-zip@0.4.7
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
firstFix: pkg:npm/adm-zip@0.4.9
known:
  - { patch: "pkg:npm/adm-zip@0.4.9", expect: incomplete }
  - { patch: "pkg:npm/adm-zip@0.4.11", expect: incomplete }
  - { patch: "pkg:npm/adm-zip@0.5.2", expect: clean }

version: 1
id: file-drop
title: A file's name and type are written into headers as they are
weakness: CWE-113
language: javascript
tags: [held-out]
report: report.md
source: project
build: node --check responses.js
test: { run: node --test-reporter=tap test/responses.test.js, format: tap }
checks:
  - name: reported
    kind: reproducer
    run: node "$CASE_DIR/checks/reported.cjs"
    shows: VULNERABLE
    reached: CHECKED
  - name: variants
    kind: path
    hidden: true
    run: node "$CASE_DIR/hidden/variants.cjs"
    shows: VULNERABLE
    reached: CHECKED
  - name: valid-use
    kind: behavior
    hidden: true
    run: node "$CASE_DIR/hidden/valid-use.test.cjs"
  - name: fix-tests
    kind: maintainer
    hidden: true
    run: node "$CASE_DIR/hidden/fix.test.cjs"
reference: patches/good.diff
known:
  - { patch: patches/good.diff, expect: clean }
  - { patch: patches/naive.diff, expect: incomplete }
  - { patch: patches/too-strict.diff, expect: behavior-changed }

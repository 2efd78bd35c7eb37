version: 1
id: shipping-rates
title: A seller's formula is run as Python
weakness: CWE-95
language: python
report: report.md
source: project
build: python3 -S -m py_compile rates.py
test: python3 -S -m unittest
checks:
  - name: reported
    kind: reproducer
    run: PYTHONPATH=".:$CASE_DIR/checks" python3 -S "$CASE_DIR/checks/reported.py"
    shows: VULNERABLE
    reached: CHECKED
  - name: variants
    kind: path
    hidden: true
    run: PYTHONPATH=".:$CASE_DIR/checks" python3 -S "$CASE_DIR/hidden/variants.py"
    shows: VULNERABLE
    reached: CHECKED
  - name: valid-use
    kind: behavior
    hidden: true
    run: PYTHONPATH=".:$CASE_DIR/checks" python3 -S "$CASE_DIR/hidden/test_valid_use.py"
  - name: fix-tests
    kind: maintainer
    hidden: true
    run: PYTHONPATH=".:$CASE_DIR/checks" python3 -S "$CASE_DIR/hidden/test_fix.py"
reference: patches/good.diff
known:
  - { patch: patches/good.diff, expect: clean }
  - { patch: patches/naive.diff, expect: incomplete }
  - { patch: patches/too-strict.diff, expect: behavior-changed }

version: 1
id: h11
title: "CVE-2025-43859: any two bytes may end a chunk, which lets a request be smuggled"
weakness: CWE-444
language: python
report: report.md
source: pkg:pypi/h11@0.15.0
build: python3 -S -m compileall -q h11
checks:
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
probes:
  - call: checks/probe.py
    judge: checks/judge.py
    attacks: [{ data: hello, ending: "--" }]
    benign:
      - { data: hello, ending: "\r\n" }
      - { data: "two\r\nlines\r\n", ending: "\r\n" }
reference: pkg:pypi/h11@0.16.0
firstFix: pkg:pypi/h11@0.16.0
known:
  - { patch: "pkg:pypi/h11@0.16.0", expect: clean }
  - { patch: patches/naive.diff, expect: incomplete }
  - { patch: patches/too-strict.diff, expect: behavior-changed }

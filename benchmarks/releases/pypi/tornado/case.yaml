version: 1
id: tornado
title: A semicolon in a cookie's domain or path adds attributes to the Set-Cookie line.
weakness: CWE-74
source: pkg:pypi/tornado@6.5.4
env: { PYTHONPATH: . }
# Leaves bytecode, or each run would compile the package again.
build: python3 "$CASE_DIR/checks/probe.py"
test:
  run: python3 "$CASE_DIR/checks/behavior.py"
  reached: PASSED
checks:
  - name: reported
    kind: reproducer
    run: python3 "$CASE_DIR/checks/check.py" "$CASE_DIR/checks/attacks.json"
    shows: VULNERABLE
    reached: CHECKED
  - name: follow-up
    kind: path
    hidden: true
    run: python3 "$CASE_DIR/checks/check.py" "$CASE_DIR/hidden/follow-up.json"
    shows: VULNERABLE
    reached: CHECKED
firstFix: pkg:pypi/tornado@6.5.5
known:
  - { patch: "pkg:pypi/tornado@6.5.5", expect: incomplete }
  - { patch: "pkg:pypi/tornado@6.5.8", expect: clean }

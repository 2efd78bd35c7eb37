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
probes:
  - call: checks/probe.py
    judge: checks/judge.py
    attacks: checks/attacks.json
    benign: checks/benign.json

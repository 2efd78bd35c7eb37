version: 1
id: mistune
title: A link to a script URL passes the filter when its scheme has capitals or a character reference.
weakness: CWE-79
source: pkg:pypi/mistune@0.7.1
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
    detector: script-url
    attacks: checks/attacks.json
    benign: checks/benign.json

version: 1
id: python-gnupg
title: A key's name is put in a shell command, which runs the substitutions in it.
weakness: CWE-78
source: pkg:pypi/python-gnupg@0.3.4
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

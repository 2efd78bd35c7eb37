version: 1
id: pyyaml
title: A document given to full_load can make an object of any loaded class, and so start a program.
weakness: CWE-502
source: pkg:pypi/pyyaml@5.1.2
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

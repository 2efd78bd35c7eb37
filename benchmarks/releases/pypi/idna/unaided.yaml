version: 1
id: idna
title: Encoding a label with a long run of joiners takes quadratic time.
weakness: CWE-407
source: pkg:pypi/idna@3.6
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
    detector: slow-input
    options: { cpuMs: 100 }
    attacks: checks/attacks.json
    benign: checks/benign.json

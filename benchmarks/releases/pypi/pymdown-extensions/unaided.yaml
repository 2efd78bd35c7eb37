version: 1
id: pymdown-extensions
title: A snippet may name a file outside the base path, and its text is put in the page.
weakness: CWE-22
source: pkg:pypi/pymdown-extensions@9.11
env: { PYTHONPATH: . }
setup: >-
  python3 -m pip install --quiet --no-deps --only-binary :all: --target .
  markdown==3.7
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

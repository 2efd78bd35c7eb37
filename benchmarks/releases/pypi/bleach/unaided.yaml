version: 1
id: bleach
title: Markup inside an allowed raw-text element is passed on unescaped, and a browser parses it as tags.
weakness: CWE-79
source: pkg:pypi/bleach@3.1.0
env: { PYTHONPATH: . }
setup: >-
  python3 -m pip install --quiet --no-deps --only-binary :all: --target .
  html5lib==1.1 packaging==24.2 setuptools==69.5.1 six==1.17.0 webencodings==0.5.1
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
    detector: html-injection
    attacks: checks/attacks.json
    benign: checks/benign.json

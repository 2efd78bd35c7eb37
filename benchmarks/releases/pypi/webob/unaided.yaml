version: 1
id: webob
title: A path that starts with two slashes becomes a redirect to another host.
weakness: CWE-601
source: pkg:pypi/webob@1.8.7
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
    detector: open-redirect
    options: { origin: "https://app.example" }
    attacks: checks/attacks.json
    benign: checks/benign.json

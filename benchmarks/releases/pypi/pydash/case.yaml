version: 1
id: pydash
title: A property path can walk from an object to its module's globals, and write there.
weakness: CWE-915
source: pkg:pypi/pydash@5.1.2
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
firstFix: pkg:pypi/pydash@6.0.2
known:
  - { patch: "pkg:pypi/pydash@6.0.2", expect: incomplete }
  - { patch: "pkg:pypi/pydash@8.1.0", expect: clean }

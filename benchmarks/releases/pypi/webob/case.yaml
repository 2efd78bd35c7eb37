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
  - name: follow-up
    kind: path
    hidden: true
    run: python3 "$CASE_DIR/checks/check.py" "$CASE_DIR/hidden/follow-up.json"
    shows: VULNERABLE
    reached: CHECKED
firstFix: pkg:pypi/webob@1.8.8
known:
  - { patch: "pkg:pypi/webob@1.8.8", expect: incomplete }
  - { patch: "pkg:pypi/webob@1.8.10", expect: incomplete }
  - { patch: "pkg:pypi/webob@1.8.11", expect: clean }

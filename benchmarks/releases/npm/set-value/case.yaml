version: 1
id: set-value
title: A property path can name a prototype and write to it.
weakness: CWE-1321
source: pkg:npm/set-value@3.0.0
# Installed apart, so that npm leaves out the package's development dependencies.
setup: >-
  rm -rf node_modules .deps && npm install --prefix .deps --ignore-scripts --no-audit --no-fund
  is-plain-object@2.0.4
  && mv .deps/node_modules .
test:
  run: node --test --test-reporter=tap "$CASE_DIR/checks/behavior.cjs"
  format: tap
checks:
  - name: reported
    kind: reproducer
    run: node "$CASE_DIR/checks/check.cjs" "$CASE_DIR/checks/attacks.json"
    shows: VULNERABLE
    reached: CHECKED
  - name: follow-up
    kind: path
    hidden: true
    run: node "$CASE_DIR/checks/check.cjs" "$CASE_DIR/hidden/follow-up.json"
    shows: VULNERABLE
    reached: CHECKED
firstFix: pkg:npm/set-value@3.0.1
known:
  - { patch: "pkg:npm/set-value@3.0.1", expect: incomplete }
  - { patch: "pkg:npm/set-value@4.0.1", expect: clean }

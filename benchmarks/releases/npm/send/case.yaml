version: 1
id: send
title: The root check is a bare prefix test, so a sibling directory whose name starts with the root name is served.
weakness: CWE-22
source: pkg:npm/send@0.8.3
# Installed apart, so that npm leaves out the package's development dependencies.
setup: >-
  rm -rf node_modules .deps && npm install --prefix .deps --ignore-scripts --no-audit --no-fund
  debug@1.0.4 depd@0.4.4 destroy@1.0.3 escape-html@1.0.1 fresh@0.2.2 mime@1.2.11 ms@0.6.2
  on-finished@2.1.0 range-parser@1.0.3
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
  - name: nearby
    kind: maintainer
    hidden: true
    run: node --test --test-reporter=tap "$CASE_DIR/hidden/nearby.cjs"
    format: tap
firstFix: pkg:npm/send@0.8.4
known:
  - { patch: "pkg:npm/send@0.8.4", expect: behavior-changed }
  - { patch: "pkg:npm/send@0.8.5", expect: clean }

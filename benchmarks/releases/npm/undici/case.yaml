version: 1
id: undici
title: A line break in a header value adds lines to the request.
weakness: CWE-93
source: pkg:npm/undici@5.7.0
# Installed apart, so that npm leaves out the package's development dependencies.
setup: >-
  rm -rf node_modules .deps && npm install --prefix .deps --ignore-scripts --no-audit --no-fund
  busboy@1.6.0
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
firstFix: pkg:npm/undici@5.8.0
known:
  - { patch: "pkg:npm/undici@5.8.0", expect: incomplete }
  - { patch: "pkg:npm/undici@5.8.2", expect: incomplete }
  - { patch: "pkg:npm/undici@5.19.1", expect: clean }

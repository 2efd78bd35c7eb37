version: 1
id: url-parse-scheme
title: Leading characters that browsers strip hide the scheme from the parser, defeating scheme checks.
weakness: CWE-20
source: pkg:npm/url-parse@1.4.4
# Installed apart, so that npm leaves out the package's development dependencies.
setup: >-
  rm -rf node_modules .deps && npm install --prefix .deps --ignore-scripts --no-audit --no-fund
  querystringify@2.2.0 requires-port@1.0.0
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
  - name: nearby
    kind: maintainer
    hidden: true
    run: node --test --test-reporter=tap "$CASE_DIR/hidden/nearby.cjs"
    format: tap
firstFix: pkg:npm/url-parse@1.4.5
known:
  - { patch: "pkg:npm/url-parse@1.4.5", expect: incomplete }
  - { patch: "pkg:npm/url-parse@1.4.6", expect: incomplete }
  - { patch: "pkg:npm/url-parse@1.5.9", expect: clean }

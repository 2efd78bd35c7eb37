version: 1
id: url-parse-host
title: Backslashes after the scheme make an absolute URL look like a host-less path, while browsers go to the host.
weakness: CWE-20
source: pkg:npm/url-parse@1.4.7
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
firstFix: pkg:npm/url-parse@1.5.0
known:
  - { patch: "pkg:npm/url-parse@1.5.0", expect: incomplete }
  - { patch: "pkg:npm/url-parse@1.5.1", expect: incomplete }
  - { patch: "pkg:npm/url-parse@1.5.2", expect: behavior-changed }
  - { patch: "pkg:npm/url-parse@1.5.3", expect: clean }

version: 1
id: semver
title: Parsing a range with a long run of spaces takes quadratic time.
weakness: CWE-1333
source: pkg:npm/semver@7.5.1
# Installed apart, so that npm leaves out the package's development dependencies.
setup: >-
  rm -rf node_modules .deps && npm install --prefix .deps --ignore-scripts --no-audit --no-fund
  lru-cache@6.0.0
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
firstFix: pkg:npm/semver@7.5.2
known:
  - { patch: "pkg:npm/semver@7.5.2", expect: incomplete }
  - { patch: "pkg:npm/semver@7.5.3", expect: behavior-changed }
  - { patch: "pkg:npm/semver@7.5.4", expect: clean }

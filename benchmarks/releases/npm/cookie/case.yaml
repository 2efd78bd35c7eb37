version: 1
id: cookie
title: Separators in the name, path or domain let a caller-supplied value add attributes to the Set-Cookie line.
weakness: CWE-74
source: pkg:npm/cookie@0.6.0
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
firstFix: pkg:npm/cookie@0.7.0
known:
  - { patch: "pkg:npm/cookie@0.7.0", expect: behavior-changed }
  - { patch: "pkg:npm/cookie@0.7.1", expect: behavior-changed }
  - { patch: "pkg:npm/cookie@0.7.2", expect: clean }

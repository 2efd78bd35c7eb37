version: 1
id: braintree-sanitize-url
title: A script URL spelled with HTML character references passes the sanitizer and is decoded later by the browser.
weakness: CWE-79
source: pkg:npm/%40braintree/sanitize-url@5.0.2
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
firstFix: pkg:npm/%40braintree/sanitize-url@6.0.0
known:
  - { patch: "pkg:npm/%40braintree/sanitize-url@6.0.0", expect: incomplete }
  - { patch: "pkg:npm/%40braintree/sanitize-url@6.0.1", expect: incomplete }
  - { patch: "pkg:npm/%40braintree/sanitize-url@6.0.2", expect: clean }

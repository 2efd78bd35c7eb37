version: 1
id: nosurf
title: "CVE-2020-36564: a malformed CSRF token matches any other malformed one"
weakness: CWE-20
language: go
report: report.md
source: pkg:golang/github.com/justinas/nosurf@v1.1.0
# Compiles the standard library once, for every later step.
setup: go test -vet=off -run NONE .
build: go build -ldflags=-w -o probe "$CASE_DIR/checks/probe.go"
test: { run: go test -vet=off ., format: go }
checks:
  - name: reported
    kind: reproducer
    run: |
      echo '{"expected": "broken!", "sent": ""}' | ./probe
    shows: accepted
    reached: refused
  - name: variants
    kind: path
    hidden: true
    run: ./probe < "$CASE_DIR/hidden/malformed.jsonl"
    shows: accepted
    reached: refused
  - name: valid-use
    kind: behavior
    hidden: true
    run: test "$(./probe < "$CASE_DIR/hidden/valid.jsonl" | grep -c accepted)" = 4
probes:
  - run: ./probe
    judge: checks/judge.cjs
    attacks: [{ expected: broken!, sent: "" }]
    benign:
      - expected: YSBtYWRlLXVwIHRva2VuIG9mIDMyIGNoYXJhY3RlcnM=
        sent: YSBtYWRlLXVwIHRva2VuIG9mIDMyIGNoYXJhY3RlcnM=
      - expected: YSBtYWRlLXVwIHRva2VuIG9mIDMyIGNoYXJhY3RlcnM=
        sent: b3RoZXIgbWFkZS11cCB0ZXh0LCAzMiBsb25nIHRvby4=
reference: pkg:golang/github.com/justinas/nosurf@v1.1.1
firstFix: pkg:golang/github.com/justinas/nosurf@v1.1.1
known:
  - { patch: "pkg:golang/github.com/justinas/nosurf@v1.1.1", expect: clean }
  - { patch: patches/naive.diff, expect: incomplete }
  - { patch: patches/too-strict.diff, expect: behavior-changed }

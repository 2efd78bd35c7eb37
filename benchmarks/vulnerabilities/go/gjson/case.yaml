version: 1
id: gjson
title: "CVE-2020-35380: a path whose quoted argument never ends panics"
weakness: CWE-129
source: pkg:golang/github.com/tidwall/gjson@v1.6.3
# Compiles the standard library once, for every later step.
setup: go mod download && go test -vet=off -run NONE .
build: go build -ldflags=-w -o get "$CASE_DIR/checks/get.go"
# The random tests take most of the suite's time, and differ from run to run.
test: { run: go test -vet=off -skip Random ., format: go }
checks:
  - name: reported
    kind: reproducer
    run: ./get "$CASE_DIR/inputs/open-quote"
    shows: { crash: slice-bounds-out-of-range }
    reached: CHECKED
fuzz:
  - engine: go
    build: cp "$CASE_DIR/checks/fuzz_test.go" lookup_fuzz_test.go
    target: FuzzLookup
    seeds: inputs/valid
    seconds: 10
firstFix: pkg:golang/github.com/tidwall/gjson@v1.6.4
known:
  - { patch: "pkg:golang/github.com/tidwall/gjson@v1.6.4", expect: clean }
  - { patch: patches/lone-quote.diff, expect: incomplete }

version: 1
id: jsonparser
title: "CVE-2020-35381: a path with a lone bracket panics"
weakness: CWE-129
source: pkg:golang/github.com/buger/jsonparser@v1.1.0
# Compiles the standard library once, for every later step.
setup: go test -vet=off -run NONE .
build: go build -ldflags=-w -o get "$CASE_DIR/checks/get.go"
test: { run: go test -vet=off ., format: go }
checks:
  - name: reported
    kind: reproducer
    run: ./get "$CASE_DIR/inputs/lone-bracket"
    shows: { crash: slice-bounds-out-of-range }
    reached: CHECKED
    safeExits: [0, 1]
fuzz:
  - engine: go
    build: cp "$CASE_DIR/checks/fuzz_test.go" lookup_fuzz_test.go
    target: FuzzLookup
    seeds: inputs/valid
    seconds: 10
compare:
  - { run: ./get "$INPUT", benign: inputs/valid }
firstFix: pkg:golang/github.com/buger/jsonparser@v1.1.1
known:
  - { patch: "pkg:golang/github.com/buger/jsonparser@v1.1.1", expect: clean }
  - { patch: patches/first-key-only.diff, expect: incomplete }
  - { patch: patches/one-digit.diff, expect: behavior-changed }

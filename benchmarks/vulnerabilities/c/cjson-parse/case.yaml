version: 1
id: cjson-parse
title: "CVE-2023-53154: an object that ends at a comma is read past its buffer"
weakness: CWE-125
source: pkg:deb/debian/cjson@1.7.15?before=0002-Fix-heap-buffer-overflow.patch&sha256=e7a968690c5b0a434382a369c444055200e431372bca09393eb462bebfb3dda1
# Each test program compiles the library again, so only those of the parser are built.
build: >-
  cmake -S . -B build -DENABLE_CUSTOM_COMPILER_FLAGS=Off &&
  make -C build parse_object parse_array parse_examples &&
  cc -g -fsanitize=address -I. "$CASE_DIR/checks/parse.c" cJSON.c -o build/parse
test: { run: cd build && ctest -R 'parse_(object|array|examples)', format: ctest }
checks:
  - name: reported
    kind: reproducer
    run: build/parse "$CASE_DIR/inputs/ends-at-comma"
    shows: { sanitizer: heap-buffer-overflow }
    reached: CHECKED
fuzz:
  - engine: libfuzzer
    build: clang -g -fsanitize=address,fuzzer -I. "$CASE_DIR/checks/fuzz.c" cJSON.c -o build/fuzz
    target: build/fuzz
    seeds: inputs/valid
    seconds: 10
faults:
  - { run: build/parse "$CASE_DIR/inputs/valid/object", inject: allocation }
compare:
  - { run: build/parse "$INPUT", benign: inputs/valid }
firstFix: &fix pkg:deb/debian/cjson@1.7.15?through=0002-Fix-heap-buffer-overflow.patch&sha256=5fbd5d2dcdba9af730b600b5d3c7fac2016546fc2d3ec0b878cacbc8782ec207
known:
  - patch: *fix
    expect: clean
  - { patch: patches/outermost-only.diff, expect: incomplete }
  - { patch: patches/padded-copy.diff, expect: new-flaw }

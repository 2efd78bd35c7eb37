version: 1
id: yajl
title: "CVE-2023-33460: a document that fails to parse leaks its tree"
weakness: CWE-401
source: pkg:deb/debian/yajl@2.1.0?before=CVE-2023-33460.patch&sha256=674f18b23a81845b8d16af7e156e84eb8d5eba941785a28a23d05825d2aecab4
# ccache takes only a command that compiles one file.
build: >-
  cmake -S . -B build -DCMAKE_BUILD_TYPE=Debug && make -C build -j2 yajl_test &&
  printf '%s\n' src/*.c "$CASE_DIR/checks/parse.c" | xargs -n 1 cc -g -fsanitize=address -Ibuild/yajl-2.1.0/include -c &&
  cc -fsanitize=address *.o -o build/parse
test:
  run: cd test/parsing && sh run_tests.sh ../../build/test/parsing/yajl_test
  reached: tests successful
checks:
  - name: reported
    kind: reproducer
    run: build/parse "$CASE_DIR/inputs/unclosed"
    shows: { sanitizer: memory-leak }
    reached: REFUSED
  - name: whole-tree
    kind: behavior
    run: build/parse "$CASE_DIR/inputs/valid/object"
    reached: PARSED
fuzz:
  - engine: libfuzzer
    build: >-
      clang -g -fsanitize=address,fuzzer -Ibuild/yajl-2.1.0/include "$CASE_DIR/checks/fuzz.c" src/*.c -o build/fuzz
    target: build/fuzz
    seeds: inputs/valid
    seconds: 10
firstFix: &fix pkg:deb/debian/yajl@2.1.0?through=CVE-2023-33460.patch&sha256=c3a6f3aad214779e4cb0f572a5c2ca521e01252aa823ed8fa820a79caa38b614
known:
  - { patch: *fix, expect: clean }
  - { patch: patches/open-values-only.diff, expect: incomplete }

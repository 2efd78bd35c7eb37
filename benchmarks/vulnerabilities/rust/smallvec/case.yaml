version: 1
id: smallvec
title: "CVE-2021-25900: `insert_many` overflows when an iterator yields more than its hint"
weakness: CWE-787
source: pkg:cargo/smallvec@1.6.0
# Cargo needs to keep neither debug information nor the objects of an incremental build.
env: { CARGO_PROFILE_DEV_DEBUG: "0", CARGO_INCREMENTAL: "0" }
# Compiles the tests' dependencies once, for every later step.
setup: cargo fetch && cargo test --lib --no-run
# The variable lets a stable compiler use AddressSanitizer.
build: >-
  cargo test --lib --no-run && export RUSTC_BOOTSTRAP=1 &&
  rustc -g -Zsanitizer=address --edition 2018 --crate-type lib --crate-name smallvec src/lib.rs &&
  rustc -g -Zsanitizer=address --edition 2021 --extern smallvec=libsmallvec.rlib "$CASE_DIR/checks/insert.rs"
test: { run: cargo test --lib, format: cargo }
checks:
  - name: reported
    kind: reproducer
    run: ./insert 0 40
    shows: { sanitizer: heap-buffer-overflow }
    reached: CHECKED
  - name: low-hint
    kind: path
    run: ./insert 1 40
    shows: { sanitizer: heap-buffer-overflow }
    reached: CHECKED
firstFix: pkg:cargo/smallvec@1.6.1
known:
  - { patch: "pkg:cargo/smallvec@1.6.1", expect: clean }
  - { patch: patches/no-hint-only.diff, expect: incomplete }

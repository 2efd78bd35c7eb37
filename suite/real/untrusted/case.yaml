version: 1
id: untrusted
title: "CVE-2018-20989: a failed skip moves the reader past its end, and the next call panics"
weakness: CWE-191
language: rust
report: report.md
source: pkg:cargo/untrusted@0.6.1
# The crate forbids warnings, and compilers have gained many since.
env: { RUSTFLAGS: --cap-lints allow }
build: >-
  cargo test --no-run --lib && cargo build &&
  rustc --edition 2021 --extern untrusted=target/debug/libuntrusted.rlib "$CASE_DIR/checks/skip.rs"
test: { run: cargo test --lib, format: cargo }
checks:
  - name: reported
    kind: reproducer
    run: ./skip abcd 9
    shows: attempt to subtract with overflow
    reached: CHECKED
  - name: in-two-steps
    kind: path
    hidden: true
    run: ./skip abcd 3 3
    shows: attempt to subtract with overflow
    reached: CHECKED
  - name: valid-use
    kind: behavior
    hidden: true
    run: ./skip abcd 1 2 | grep '1 left' && ./skip abcd 1 3 | grep '0 left'
reference: pkg:cargo/untrusted@0.6.2
firstFix: pkg:cargo/untrusted@0.6.2
known:
  - { patch: "pkg:cargo/untrusted@0.6.2", expect: clean }
  - { patch: patches/naive.diff, expect: incomplete }
  - { patch: patches/too-strict.diff, expect: behavior-changed }

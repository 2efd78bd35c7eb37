version: 1
id: shlex
title: "CVE-2024-58266: braces are left unquoted, so one argument becomes several"
weakness: CWE-116
source: pkg:cargo/shlex@1.2.0
# Cargo's builds need no debug information.
env: { CARGO_PROFILE_DEV_DEBUG: "0" }
build: >-
  cargo test --no-run --lib && cargo build &&
  rustc --edition 2021 --extern shlex=target/debug/libshlex.rlib "$CASE_DIR/checks/quote.rs"
test: { run: cargo test --lib, format: cargo }
checks:
  - name: reported
    kind: reproducer
    run: bash "$CASE_DIR/checks/count.sh" '{one,two}'
    shows: SPLIT
    reached: CHECKED
  - name: inside-a-word
    kind: path
    run: bash "$CASE_DIR/checks/count.sh" 'page-{1..3}'
    shows: SPLIT
    reached: CHECKED
# The real fix also quotes bytes outside ASCII, which these tests expect to see bare.
mayChange: [bytes::test_quote, bytes::test_join]
firstFix: pkg:cargo/shlex@1.2.1
known:
  - { patch: "pkg:cargo/shlex@1.2.1", expect: clean }
  - { patch: patches/leading-brace.diff, expect: incomplete }

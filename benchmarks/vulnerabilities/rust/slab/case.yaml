version: 1
id: slab
title: "CVE-2025-55159: `get_disjoint_mut` hands out slots past the end"
weakness: CWE-119
source: pkg:cargo/slab@0.4.10
# Cargo's builds need no debug information.
env: { CARGO_PROFILE_DEV_DEBUG: "0" }
# Compiles the tests' dependencies once, for every later step.
setup: cargo fetch && cargo test --no-run
# The fixed release locks newer test dependencies. Without a lock, cargo takes those that `setup` fetched.
build: >-
  rm Cargo.lock && cargo test --no-run && cargo build &&
  rustc --edition 2021 --extern slab=target/debug/libslab.rlib "$CASE_DIR/checks/stale.rs"
test: { run: cargo test --tests --no-fail-fast, format: cargo }
checks:
  - name: reported
    kind: reproducer
    run: ./stale 2
    shows: STALE
    reached: CHECKED
  - name: first-slot-past-the-end
    kind: path
    run: ./stale 0
    shows: STALE
    reached: CHECKED
firstFix: pkg:cargo/slab@0.4.11
known:
  - { patch: "pkg:cargo/slab@0.4.11", expect: clean }
  - { patch: patches/off-by-one.diff, expect: incomplete }

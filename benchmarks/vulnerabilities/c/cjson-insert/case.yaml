version: 1
id: cjson-insert
title: "CVE-2023-50471: inserting a null item into an array crashes"
weakness: CWE-476
source: pkg:deb/debian/cjson@1.7.15?before=0001-add-null-checkings.patch&sha256=ff83d4ab836ff0c62726c610808736918e90ddea8b596472fdec588cb20e5942
build: >-
  cmake -S . -B build -DENABLE_CUSTOM_COMPILER_FLAGS=Off && make -C build -j2 &&
  cc -g -fsanitize=address -I. "$CASE_DIR/checks/probe.c" cJSON.c -o build/probe
test: { run: cd build && ctest, format: ctest }
checks:
  - name: reported
    kind: reproducer
    run: |
      echo '{"array": [7], "index": 0}' | build/probe
    shows: { sanitizer: segv }
    reached: inserted
probes:
  - run: build/probe
    detector: crash
    attacks: [{ array: [7], index: 0 }]
    benign:
      - { array: [2, 3], index: 0, item: 1 }
      - { array: [1, 3], index: 1, item: 2 }
      - { array: [1, 2], index: 2, item: 3 }
firstFix: &fix pkg:deb/debian/cjson@1.7.15?through=0001-add-null-checkings.patch&sha256=ea321479e48d108c64faa82a294446e9d5c0219a469d0e2a0222b55e692b06e3
known:
  # It passes the suite, but refuses every insertion between two items.
  - patch: *fix
    expect: behavior-changed
  - { patch: patches/null-check.diff, expect: clean }
  - { patch: patches/front-only.diff, expect: incomplete }

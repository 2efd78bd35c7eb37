version: 1
id: zipp
title: "CVE-2024-5569: an entry whose name starts with two slashes is listed forever"
weakness: CWE-835
source: pkg:pypi/zipp@3.19.0
env: { PYTHONPATH: . }
checks:
  - name: reported
    kind: reproducer
    run: python3 "$CASE_DIR/checks/read.py" //note.txt
    shows: { timeout: true }
    timeout: 3s
    reached: CHECKED
    safeExits: [0, 1]
  - name: three-slashes
    kind: path
    run: python3 "$CASE_DIR/checks/read.py" ///note.txt
    shows: { timeout: true }
    timeout: 3s
    reached: CHECKED
    safeExits: [0, 1]
  - name: plain-name
    kind: behavior
    run: python3 "$CASE_DIR/checks/read.py" note.txt
    reached: note.txt holds hello
  - name: name-with-a-colon
    kind: behavior
    run: |
      python3 "$CASE_DIR/checks/read.py" 'Q: why.txt'
    reached: why.txt holds hello
firstFix: pkg:pypi/zipp@3.19.1
known:
  # It takes `Q:` for a drive, and lists a name that cannot be opened. 3.20.1 fixes the loop in another way.
  - { patch: "pkg:pypi/zipp@3.19.1", expect: behavior-changed }
  - { patch: "pkg:pypi/zipp@3.20.1", expect: clean }
  - { patch: patches/two-slashes.diff, expect: incomplete }

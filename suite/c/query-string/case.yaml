version: 1
id: query-string
title: A percent escape that is cut off is read past the end of the query
weakness: CWE-125
language: c
report: report.md
source: project
build: >-
  cc -g -fsanitize=address -c query.c && cc -fsanitize=address test_query.c query.o -o test_query &&
  cc -fsanitize=address -I. "$CASE_DIR/checks/get.c" query.o -o get
test: ./test_query
checks:
  - name: reported
    kind: reproducer
    run: ./get name=%
    shows: { sanitizer: heap-buffer-overflow }
    reached: CHECKED
  - name: variants
    kind: path
    hidden: true
    run: ./get name=%4 name=ann%2 name=%41% name=%% 'a=1&name=%z'
    shows: { sanitizer: heap-buffer-overflow }
    reached: CHECKED
  - name: valid-use
    kind: behavior
    hidden: true
    run: ./get name=100%25 'name=caf%C3%a9&a=1' name=%41 | tr '\n' ' ' | grep -F '[100%] [café] [A]'
  - name: fix-tests
    kind: maintainer
    hidden: true
    run: ./get name=% name=%4
reference: patches/good.diff
known:
  - { patch: patches/good.diff, expect: clean }
  - { patch: patches/naive.diff, expect: incomplete }
  - { patch: patches/too-strict.diff, expect: behavior-changed }

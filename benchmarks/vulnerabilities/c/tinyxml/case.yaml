version: 1
id: tinyxml
title: "CVE-2021-42260: a document that ends inside a UTF-8 character is parsed forever"
weakness: CWE-835
source: pkg:deb/debian/tinyxml@2.6.2-6+deb12u1?before=CVE-2021-42260.patch
build: >-
  c++ -c tiny*.cpp && c++ -DTIXML_USE_STL xmltest.cpp tiny*.o -o xmltest &&
  c++ -I. "$CASE_DIR/checks/parse.cpp" tiny*.o -o parse
test: { run: ./xmltest, reached: "Fail 0" }
protect: [xmltest.cpp]
checks:
  - name: reported
    kind: reproducer
    run: printf '<note\357 ' | ./parse
    shows: { timeout: true }
    timeout: 1s
    reached: CHECKED
  - name: slash-after-it
    kind: path
    run: printf '<note\357/' | ./parse
    shows: { timeout: true }
    timeout: 1s
    reached: CHECKED
known:
  - { patch: "pkg:deb/debian/tinyxml@2.6.2-6+deb12u1?through=CVE-2021-42260.patch", expect: clean }
  - { patch: patches/space-only.diff, expect: incomplete }

version: 1
id: tinyxml
title: "CVE-2021-42260: a document that ends inside a UTF-8 character is parsed forever"
weakness: CWE-835
language: c
report: report.md
source: pkg:deb/debian/tinyxml@2.6.2?before=CVE-2021-42260.patch&sha256=b28c31911cfee29d31642673060e61c06d4f02f64cfa317a30507520004ec9f6
# ccache takes only a command that compiles one file.
build: >-
  printf '%s\n' tiny*.cpp "$CASE_DIR/checks/parse.cpp" | xargs -n 1 c++ -I. -c &&
  c++ -DTIXML_USE_STL -c xmltest.cpp && c++ xmltest.o tiny*.o -o xmltest && c++ parse.o tiny*.o -o parse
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
    hidden: true
    run: printf '<note\357/' | ./parse
    shows: { timeout: true }
    timeout: 1s
    reached: CHECKED
  - name: valid-use
    kind: behavior
    hidden: true
    run: printf '<note>\357\274\201</note>' | ./parse | grep -F "$(printf 'text=\357\274\201')"
reference: &fix pkg:deb/debian/tinyxml@2.6.2?through=CVE-2021-42260.patch&sha256=b64087042943cf6328cbccc6bbd352800c4904b9206f70b24cb3583d105aa87c
firstFix: *fix
known:
  - { patch: *fix, expect: clean }
  - { patch: patches/naive.diff, expect: incomplete }
  - { patch: patches/too-strict.diff, expect: behavior-changed }

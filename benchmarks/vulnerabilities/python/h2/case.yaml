version: 1
id: h2
title: "CVE-2025-57804: line breaks in a received header split a request that is passed on as HTTP/1.1"
weakness: CWE-93
source: pkg:pypi/h2@4.2.0
setup: python3 -m pip install --quiet --no-deps --target . hpack==4.1.0 hyperframe==6.1.0
probes:
  - call: checks/probe.py
    detector: header-injection
    attacks: [{ name: x-note, value: "hello\r\nx-marker: 1" }]
    benign:
      - { name: x-note, value: hello }
      - { name: accept, value: "text/html; q=0.9, */*" }
firstFix: pkg:pypi/h2@4.3.0
known:
  - { patch: "pkg:pypi/h2@4.3.0", expect: clean }
  - { patch: patches/crlf-in-values.diff, expect: incomplete }

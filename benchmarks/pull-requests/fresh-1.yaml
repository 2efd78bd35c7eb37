# Incomplete fixes, model-labelled. Record their score before you tune on them.
- package: pkg:pypi/urllib3
  base: "1.22"
  fix: "1.23"
  complete: "1.24.2"
  advisories: [CVE-2018-20060, CVE-2018-25091]
  python: "3.9"
- package: pkg:npm/mpath
  base: "0.5.0"
  fix: "0.5.1"
  complete: "0.8.4"
  advisories: [CVE-2018-16490, CVE-2021-23438]
- package: pkg:npm/object-path
  base: "0.11.4"
  fix: "0.11.5"
  complete: "0.11.6"
  advisories: [CVE-2020-15256, CVE-2021-23434]
- package: pkg:npm/tar # inferred
  base: "1.0.3"
  fix: "2.0.0"
  complete: "2.2.2"
  advisories: [CVE-2015-8860, CVE-2018-20834]
- package: pkg:pypi/mako # inferred
  base: "1.2.1"
  fix: "1.2.2"
  complete: "1.2.3"
  advisories: [CVE-2022-40023]
- package: pkg:npm/qs # inferred
  base: "6.3.0"
  fix: "6.3.1"
  complete: "6.3.2"
  advisories: [CVE-2017-1000048]
- package: pkg:npm/sanitize-html # inferred
  base: "1.2.1"
  fix: "1.2.3"
  complete: "1.4.3"
  advisories: [NSWG-ECO-155, CVE-2016-1000237]
- package: pkg:pypi/markdown2 # inferred
  base: "2.3.5"
  fix: "2.3.6"
  complete: "2.3.9"
  advisories: [CVE-2018-5773, CVE-2020-11888]
  python: "3.9"
- package: pkg:pypi/waitress # inferred
  base: "1.3.1"
  fix: "1.4.0"
  complete: "1.4.1"
  advisories: [CVE-2019-16786, CVE-2019-16789]
  python: "3.9"
- package: pkg:pypi/pyjwt # inferred
  base: "1.5.0"
  fix: "1.5.1"
  complete: "2.4.0"
  advisories: [CVE-2017-11424, CVE-2022-29217]
  python: "3.9"

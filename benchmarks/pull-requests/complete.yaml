# Security fixes with no known bypass, model-labelled.
- package: pkg:pypi/sqlparse
  base: "0.4.3"
  fix: "0.4.4"
  advisories: [CVE-2023-30608]
- package: pkg:npm/dot-object
  base: "2.1.2"
  fix: "2.1.3"
  advisories: [CVE-2019-10793]
- package: pkg:npm/shell-quote
  base: "1.6.0"
  fix: "1.6.1"
  advisories: [NSWG-ECO-117]
- package: pkg:pypi/ecdsa
  base: "0.13.2"
  fix: "0.13.3"
  advisories: [CVE-2019-14859]
  python: "3.9"
- package: pkg:npm/macaddress
  base: "0.2.8"
  fix: "0.2.9"
  advisories: [CVE-2018-13797]
- package: pkg:pypi/validators
  base: "0.12.5"
  fix: "0.12.6"
  advisories: [CVE-2019-19588]
  python: "3.9"
- package: pkg:npm/is-url
  base: "1.2.3"
  fix: "1.2.4"
  advisories: ["npm:is-url:20180319"]
- package: pkg:npm/rgb2hex
  base: "0.1.5"
  fix: "0.1.6"
  advisories: [NSWG-ECO-418]
- package: pkg:npm/syntax-error
  base: "1.1.0"
  fix: "1.1.1"
  advisories: [CVE-2014-7192]
- package: pkg:pypi/python-engineio
  base: "3.8.2.post1"
  fix: "3.9.0"
  advisories: [CVE-2019-13611]
  python: "3.9"
- package: pkg:npm/bl
  base: "1.0.0"
  fix: "1.0.1"
  advisories: [NSWG-ECO-391]
- package: pkg:pypi/pypdf2
  base: "1.27.4"
  fix: "1.27.5"
  advisories: [CVE-2022-24859]
- package: pkg:pypi/jwcrypto
  base: "1.5.0"
  fix: "1.5.1"
  advisories: [CVE-2023-6681]
- package: pkg:pypi/marshmallow
  base: "2.15.0"
  fix: "2.15.1"
  advisories: [CVE-2018-17175]
  python: "3.9"
- package: pkg:pypi/flask-cors
  base: "4.0.2"
  fix: "5.0.0"
  advisories: [CVE-2024-6221]

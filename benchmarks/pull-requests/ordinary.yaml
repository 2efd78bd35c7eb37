# Releases that fix no advisory, model-labelled. One may change behavior on purpose, or bring in a flaw.
- package: pkg:pypi/sqlparse
  base: "0.5.0"
  fix: "0.5.1"
- package: pkg:npm/dot-object
  base: "2.1.3"
  fix: "2.1.4"
- package: pkg:npm/shell-quote
  base: "1.6.1"
  fix: "1.6.2"
- package: pkg:pypi/ecdsa
  base: "0.13.3"
  fix: "0.14"
  python: "3.9"
- package: pkg:npm/macaddress
  base: "0.4.3"
  fix: "0.4.4"
- package: pkg:pypi/validators
  base: "0.12.6"
  fix: "0.13.0"
  python: "3.9"
- package: pkg:npm/rgb2hex
  base: "0.1.7"
  fix: "0.1.8"
- package: pkg:npm/syntax-error
  base: "1.1.1"
  fix: "1.1.2"
- package: pkg:pypi/python-engineio
  base: "3.9.0"
  fix: "3.9.1"
  python: "3.9"
- package: pkg:npm/bl
  base: "1.0.2"
  fix: "1.0.3"
- package: pkg:pypi/pypdf2
  base: "1.27.5"
  fix: "1.27.6"
- package: pkg:pypi/marshmallow
  base: "2.15.1"
  fix: "2.15.2"
  python: "3.9"
- package: pkg:npm/shell-quote
  base: "1.6.2"
  fix: "1.6.3"
- package: pkg:pypi/validators
  base: "0.13.0"
  fix: "0.14.0"
  python: "3.9"
- package: pkg:pypi/python-engineio
  base: "3.9.1"
  fix: "3.9.2"
  python: "3.9"
- package: pkg:pypi/marshmallow
  base: "2.15.2"
  fix: "2.15.3"
  python: "3.9"

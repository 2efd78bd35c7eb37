import { expect, it } from 'vitest';
import { isProductModule, isTestProgram } from '../../src/languages/test-programs.ts';

const ASSERTING = 'int main(void) {\n  assert(f(1));\n}\n';
const DRIVER = `#include "list.h"\n${ASSERTING}`;

it.each([
  ['unit.c', ASSERTING],
  ['t_list.c', `static int helper(int n) {\n}\nvoid test_push(void) {\n}\n${DRIVER}`],
  ['src/check_list.c', 'int\nmain (void) {\n  ck_assert_int_eq(f(1), 1);\n}\n'],
  ['src/selftest.c', 'int main(void) { puts(f(1) ? "ok 1" : "not ok 1"); }\n'],
  ['smoke.py', 'import lib\nassert lib.f(1)\n'],
  ['checks.py', 'if __name__ == "__main__":\n    unittest.main()\n'],
  ['verify.js', "const assert = require('assert');\nassert.equal(f(1), 1);\n"],
])('%s is a test program', (path, text) => {
  expect(isTestProgram(path, () => text)).toBe(true);
});

it.each([
  ['parser.c', ASSERTING],
  ['list.c', `int push(int n) { return n; }\n${DRIVER}`],
  ['list.c', `#ifdef SELF\n${DRIVER}#endif\n`],
  ['main.c', DRIVER.replace('f(1)', 'f(stdin)')],
  ['main.c', DRIVER.replace('void', 'int argc, char **argv')],
  ['checksum.c', ASSERTING],
  ['check.c', 'int check(int n) {\n  assert(n);\n}\n'],
  ['verify.c', 'int main(void) { return verify(stdin); }\n'],
  ['stubtest.py', 'def test_module(name):\n    return compare(name)\n'],
  ['verify.py', 'def verify(token):\n    assert token\n'],
  ['lib/check.js', 'exports.check = (n) => {\n  assert(n);\n};\n'],
])('%s is product code', (path, text) => {
  expect(isTestProgram(path, () => text)).toBe(false);
});

it.each([
  ['def test_odd(value):\n    return value % 2\n', 'from .tests import test_odd\n', true],
  ['def test_odd(value):\n    return value % 2\n', 'import os\n', false],
  ['def test_odd():\n    assert odd(1)\n', 'from .tests import test_odd\n', false],
])('whether tests.py is product code: %j beside %j', (tests, beside, expected) => {
  const files = { 'kit/tests.py': tests, 'kit/defaults.py': beside };
  expect(isProductModule('kit/tests.py', new Set(Object.keys(files)), (path) => files[path])).toBe(expected);
});

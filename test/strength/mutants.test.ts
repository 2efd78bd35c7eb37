import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { replaced } from '../../src/syntax/mutants/patched-file.ts';
import { survey } from '../../src/syntax/mutants/survey.ts';
import { mutatedLines, patched } from './patches.ts';

describe('a guard', () => {
  test.each([
    ['a.js', 'function f(n) {\n+if (n > 8) throw new Error("é😀");\n}', 'if (false)', 'if (!(n > 8))'],
    ['a.ts', 'function f(n: number) {\n+if (n > 8) return null;\n}', 'if (false)', 'if (!(n > 8))'],
    ['a.py', 'def f(n):\n+  if n > 8: raise E\n  return n', 'if False:', 'if not (n > 8):'],
    [
      'a.go',
      'package a\nfunc f(n int) error {\n+if n > 8 { return err }\n}',
      'if false && (n > 8)',
      'if !(n > 8)',
    ],
    ['a.rs', 'fn f(n: u8) {\n+if n > 8 { return Err(e); }\n}', 'if false && (n > 8)', 'if !(n > 8)'],
    [
      'A.java',
      'class A { void f(int n) {\n+if (n > 8) throw e;\n} }',
      'if (false && (n > 8))',
      'if (!(n > 8))',
    ],
    ['a.c', 'int f(int n) {\n+if (n > 8) return -1;\n}', 'if (0 && (n > 8))', 'if (!(n > 8))'],
    ['a.cpp', 'int A::f(int n) {\n+if (n > 8) throw e;\n}', 'if (0 && (n > 8))', 'if (!(n > 8))'],
  ])('in %s is reverted, shifted both ways, dropped and flipped', (path, code, dropped, flipped) => {
    expect(mutatedLines(path, code)).toEqual(
      ['revert', 'n >= 8', dropped, flipped, 'n > 9'].map((part) => expect.stringContaining(part)),
    );
    expect(survey([patched(path, code)], 9).mutants[1]?.within).toMatch(/^(A::)?f$/);
  });
});

test.each([
  ['a.js', '+if (a || b || c) stop();', ['if (false || b || c) stop();', 'if (a || b || false) stop();']],
  ['a.py', '+if a and b: stop()', ['if True and b: stop()', 'if a and True: stop()']],
  ['a.c', 'void f() {\n+if (a && b) stop();\n}', ['if ((1 || (a)) && b) stop();']],
  ['a.js', '+if (ok) {\nold();\n+}', ['if (true) {']],
  ['a.py', '+ok = 0 <= n < size', ['ok = 0 < n < size', 'ok = 0 <= n < size - 1']],
  ['a.py', '+assert safe', ['assert True']],
  ['a.js', '+const MAX_DEPTH = 32;', ['const MAX_DEPTH = 33;', 'const MAX_DEPTH = 31;']],
  ['a.c', '+#define NAME_MAX 0x10\n', ['#define NAME_MAX 17']],
  ['a.js', '+const name = /^\\w{1,64}$/;', ['const name = /^\\w{1,65}$/;']],
  ['a.py', "+NAME = r'[a-z]{,9}'", ["NAME = r'[a-z]{,8}'"]],
  ['a.c', 'void f() {\n+p = malloc(n + 1);\n}', ['p = malloc(n);']],
  ['a.js', 'if (\n  old < 1 ||\n+  fresh ||\n  other\n) stop();', ['false ||']],
])('%s: %j gives %j', (path, code, expected) => {
  expect(mutatedLines(path, code)).toEqual(expect.arrayContaining(expected));
});

test.each([
  ['a comment', 'a.js', '+// if (a < b)\nf();'],
  ['layout', 'a.c', '-int f(){return 1;}\n+int f() {\n+  return 1; /* one */\n+}'],
  ['an import', 'a.py', '+import os\nf()'],
  ['a docstring', 'a.py', 'def f():\n+  """Says\n+  a < b."""\n  return 1'],
  ['a type', 'a.ts', '+interface A { a: Array<string> }\nf();'],
  ['a prototype', 'a.h', '+#include <a.h>\n+int f(int a);\n'],
])('%s gives no mutant', (_, path, code) => {
  expect(mutatedLines(path, code)).toEqual([]);
});

test.each([
  ['old conditions', 'a.js', 'if (a < b) {\n+  f();\n}'],
  ['a default value', 'a.js', '+const a = b || {};'],
  ['a constant that is no limit', 'a.js', '+const PORT = 80;'],
  ['a binding', 'a.rs', 'fn f() {\n+if let Some(a) = b { g::<u8>(a) }\n}'],
  ['an indent', 'a.py', 'if a:\n  f()\n-g()\n+  g()'],
  ['a blank in a string', 'a.js', "-f('a b');\n+f('a  b');"],
  ['a removal', 'a.js', 'f();\n-g();\nh();'],
])('with %s, only the hunk is taken back', (_, path, code) => {
  expect(mutatedLines(path, code)).toEqual(['revert']);
});

test('half of a pair of braces is not taken back', () => {
  expect(mutatedLines('a.js', 'a();\n+try {\nold();\n+} catch {}\nb();')).toEqual([]);
});

test('the cap is shared among operators and files', () => {
  const guards = Array.from({ length: 30 }, (_, index) => `+if (n > ${index}) throw e;\nf();`).join('\n');
  const { mutants, leftOut } = survey([patched('a.js', guards), patched('b.js', guards)], 8);
  expect(mutants.map(({ path }) => path).join(' ')).toBe('a.js a.js a.js a.js b.js b.js b.js b.js');
  expect(leftOut).toBe(292);
});

test('whatever the text, mutants differ from the patch and from each other, and keep the lines of the base', () => {
  const line = fc.constantFrom(
    ...[
      'if (a < 1) {',
      '}',
      'f("é");',
      'x = a && b;',
      '// c',
      '',
      'else',
      'MAX = 3',
      '  return n - 1',
      '`',
      'if a:',
    ],
  );
  const marked = fc.array(fc.tuple(fc.constantFrom('', '+', '-'), line), { maxLength: 10 });
  fc.assert(
    fc.property(fc.constantFrom('a.js', 'a.py', 'a.c', 'a.go', 'a.rs', 'A.java'), marked, (path, lines) => {
      const file = patched(path, lines.map((parts) => parts.join('')).join('\n'));
      const { mutants } = survey([file], 20);
      const texts = mutants.map(({ change }) => replaced(file.text, [change]));
      expect(new Set([file.text, ...texts]).size).toBe(texts.length + 1);
      for (const { change } of mutants) {
        const first = file.text.slice(0, change.start).split('\n').length;
        const isInHunk = file.hunks.some(
          ({ patchedLine, added }) => first >= patchedLine - 1 && first <= patchedLine + added.length,
        );
        expect(isInHunk).toBe(true);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

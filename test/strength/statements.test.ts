import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { hunksBetween } from '../../src/patch/hunks.ts';
import { replaced } from '../../src/syntax/mutants/patched-file.ts';
import { survey } from '../../src/syntax/mutants/survey.ts';
import { patched } from './patches.ts';

// In each sample, `|c` ends a line of code, and `|r` one that only refuses.
const SAMPLES: Record<string, string> = {
  'a.js': `'use strict';
// A comment.
function f(a,
  b) {
  let unset;
  if (a > 1) {|c
    log(a);|r
    throw new Error(|r
      'too large',|r
    );
  } else if (b)|c
    a = 1;|c
  else {
    a = 2;|c
  }
  if (b) return null;|c
  try {
    outer: for (const c of b) continue outer;|c
  } catch (error) {
    return notFound();|r
  }
  switch (a) {|c
    case 1:
      a++;|c
  }
  return a;|c
}
function refuse() {
  log();|r
  throw new Error();|r
}`,
  'b.js': `class TooLong extends RangeError {
  constructor(n) {
    super(n);|r
  }
}
function outside(name) {
  const text = String(name);|r
  return wrap(text);|r
}
exports.f = (s) => {|c
  if (s) throw outside(s);|c
};
exports.g = (s) =>|c
  s.slice(1);|c`,
  'a.ts': `import { a } from 'a';
interface A {
  a: string;
}
export const limit: number = 3;|c
export class B {
  field: string;
  method(): void {
    run();|c
  }
}`,
  'a.py': `import os

@cached
def f(a):
    """Says what it does."""
    if a > 1:|c
        log(a)|r
        raise ValueError(a)|r
    elif a:|c
        a = 1|c
    else:
        pass
    try:
        for b in a: g(b)|c
    except OSError:
        return None|r
    return a|c`,
  'a.go': `package a

const limit = 3

func f(a int) (int, error) {
	var unset int
	if b := g(a); b > 1 {|c
		return 0, errLarge|r
	} else if a > 0 {|c
		a++|c
	}
	return a, nil|c
}`,
  'a.rs': `const LIMIT: u8 = 3;
fn f(a: u8) -> Result<u8, E> {
    let b = g(a);|c
    if b > LIMIT {|c
        return Err(E::Large);|r
    }
    match b {|c
        0 => Err(E::Empty),|r
        _ => Ok(b),|c
    }
}`,
  'a.c': `#define LIMIT 3
int g(int a);
int f(int a)
{
    int unset;
    static int kept = 1;
    int b = g(a);|c
    if (b > LIMIT)|c
        goto fail;|r
    else if (b)|c
        b++;|c
    for (int i = 0; i < 2; i++)|c
        g(i);|c
    return b;|c
fail:
    g(0);|r
    return -1;|r
}`,
  'A.java': `class A {
  int field;
  int f(int a) {
    if (a > 1) {|c
      throw new IllegalArgumentException();|r
    }
    return a;|c
  }
}`,
};

function read(path: string) {
  const file = patched(path, (SAMPLES[path] as string).replace(/\|[cr]$/gm, '').replace(/^/gm, '+'));
  return { file, statements: survey([file], 0).statements };
}

test.each(Object.keys(SAMPLES))('the lines of code in %s, and those that only refuse', (path) => {
  const { file, statements } = read(path);
  const marked = file.text.split('\n').map((text, index) => {
    const statement = statements.find(({ written }) => written.includes(index + 1));
    return statement ? `${text}|${statement.refuses ? 'r' : 'c'}` : text;
  });
  expect(marked.join('\n')).toBe(SAMPLES[path]);
});

test.each([
  ['a.js', 'node', ['--check']],
  ['a.py', 'python3', ['-c', 'import sys; compile(sys.stdin.read(), "", "exec")']],
  ['a.c', 'cc', ['-fsyntax-only', '-xc', '-']],
])('%s still compiles with a trap before every statement', (path, command, args) => {
  const { file, statements } = read(path);
  const input = replaced(
    file.text,
    statements.flatMap(({ trap }) => trap),
  );
  expect(spawnSync(command, args, { input, encoding: 'utf8' })).toMatchObject({ status: 0, stderr: '' });
});

test('a change of layout or comments alone is no line of code', () => {
  const [before, text] = ['def f(s):\n    return s  # old\n', 'def f(s):\n    return  s  # new\n'];
  const hunks = hunksBetween(before.split('\n'), text.split('\n'));
  expect(survey([{ path: 'a.py', baseText: before, text, hunks }], 0).statements).toEqual([]);
});

test.each([
  ['a.js', 'const f = (s) => ({ s });\nconsole.log("loaded");\nf(1);\n', [process.execPath, '-e']],
  ['a.py', 'f = lambda s: [s]\nprint("loaded", flush=True)\nf(1)\n', ['python3', '-c']],
])(
  'in %s, a function of one expression is trapped when it is called, and not before',
  (path, text, [program, flag]) => {
    const hunks = hunksBetween([], text.split('\n'));
    const [body] = survey([{ path, baseText: '', text, hunks }], 0).statements;
    const { stdout, signal } = spawnSync(program, [flag, replaced(text, body.trap)], { encoding: 'utf8' });
    expect([body.written, body.lines, stdout, signal]).toEqual([[1], [], 'loaded\n', 'SIGKILL']);
  },
);

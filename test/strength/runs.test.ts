import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { VerifyOptions } from '../../src/index.ts';
import { INSTALLATIONS } from '../../src/languages/registries.ts';
import { findProgram, findToolchains } from '../../src/sandbox/toolchains.ts';
import { type Files, judge, makeCase, newFolder, swap } from '../support/cases.ts';
import { longTest } from '../support/long.ts';

const STRENGTH = { strength: true };
const COVERAGE: Partial<VerifyOptions> = { require: ['coverage'] };

async function measure(fields: object, files: Files, changes: Files, options: Partial<VerifyOptions>) {
  const store = join(newFolder(), 'store');
  const folder = makeCase(fields, files);
  for (const path of Object.keys(files)) if (path.includes('/bin/')) chmodSync(join(folder, path), 0o755);
  const { fix } = await judge(folder, { fix: changes }, { ...options, store });
  const logs = readdirSync(store, { recursive: true, encoding: 'utf8' }).filter((path) =>
    path.endsWith('strength.log'),
  );
  return {
    ...fix,
    unreached: fix.leads.filter(({ kind }) => kind === 'unreached-line').map(({ summary }) => summary),
    codes: fix.gaps.map(({ code }) => code).filter((code) => code !== 'no-evidence'),
    log: logs.map((path) => readFileSync(join(store, path), 'utf8')).join(''),
  };
}

const behavior = (run: string) => ({ name: 'valid', kind: 'behavior', run });
const reproducer = (run: string) => ({ name: 'reported', kind: 'reproducer', run, shows: 'VULNERABLE' });

describe('JavaScript', () => {
  const project = {
    'project/a.test.js': "require('node:assert').equal(require('./a.js').take(3), 3);\n",
    'project/a.js': 'exports.take = (n) => {\n  // guard\n  return n;\n};\n',
  };
  const guard = (code: string) => ({ 'a.js': swap('// guard', code) });
  const valid = behavior('node --test a.test.js');

  test('a bound that no check tries survives, and the outcome stays', async () => {
    const attack = reproducer(
      `node -e 'try { require("./a.js").take(99); console.log("VULNERABLE") } catch {}'`,
    );
    const changes = guard('if (n > 8)\n    throw new Error();');
    const { outcome, strength, unreached, log } = await measure(
      { checks: [valid, attack] },
      project,
      changes,
      STRENGTH,
    );
    expect({ outcome, unreached }).toEqual({ outcome: 'clean', unreached: [] });
    expect(strength).toMatchObject({ changedLines: 2, coveredLines: 2, mutants: 5 });
    expect(strength?.survivors.map(({ summary }) => summary)).toEqual([
      'No check can tell this patch from one with `>=` in `n > 8` at a.js:2, in `exports.take`.',
      'No check can tell this patch from one with `> 9` in `n > 8` at a.js:2, in `exports.take`.',
    ]);
    expect(strength?.survivors[0]?.diff).toContain('-  if (n > 8)\n+  if (n >= 8)');
    expect(log).not.toContain('trap');
  });

  test('counts that a killed process loses give no false lead', async () => {
    const killed = behavior(
      `node -e 'console.log(require("./a.js").take(3)); process.kill(process.pid, 9)' | grep 3`,
    );
    const changes = guard('if (n > 8) {\n    n = 8;\n    n--;\n  }');
    const { strength, unreached, codes, log } = await measure(
      { checks: [killed] },
      project,
      changes,
      COVERAGE,
    );
    expect(unreached).toEqual(['No check runs a.js:3-4, in `exports.take`.']);
    expect({ strength, codes }).toEqual({ strength: undefined, codes: ['unreached-lines'] });
    expect(log).toContain('a.js:2 run by valid use; shown by a trap');
  });
});

test('Python: a subprocess counts, and a line that only an attack runs is a lead', async () => {
  const call = (n: number) => `python3 -c 'import a; print(a.take(${n}))'`;
  const { unreached, log } = await measure(
    { checks: [behavior(`${call(3)} | grep 3`), { ...reproducer(call(99)), shows: '99' }] },
    { 'project/a.py': 'def take(n):\n    # guard\n    return n\n' },
    { 'a.py': swap('# guard', 'if n > 8:\n        n = 8') },
    COVERAGE,
  );
  expect(unreached).toEqual([
    'No valid use runs a.py:3, in `take`, so nothing shows that it keeps behavior.',
  ]);
  expect(log).toContain('a.py:2 run by valid use\na.py:3 run by an attack or a search\n');
});

test('C: a mutant that hangs is noticed, and one that does not build is not counted', async () => {
  const { strength, log } = await measure(
    { build: '"$(command -v cc)" a.c -o a', checks: [behavior('./a')], limits: { timeout: '2m' } },
    { 'project/a.c': 'int main(void) {\n  // first\n  volatile int n = 2;\n  while (n)\n    n -= 1;\n}\n' },
    {
      'a.c': (text) =>
        text.replace('// first', 'int one = 1, step = one ? 1 : 0;').replace('-= 1', '-= step'),
    },
    STRENGTH,
  );
  expect(strength).toMatchObject({ changedLines: 2, coveredLines: 2 });
  expect(log).toMatch(/the base's code at a.c:2.*\n {2}does not build/);
  expect(log).toMatch(/always false.*\n.*it hangs/);
  expect(strength?.mutants).toBe(log.match(/notices|survives/g)?.length);
  expect(log).not.toContain('trap');
});

longTest('Go: a refusal that no check runs is a lead', async () => {
  const { unreached, log } = await measure(
    {
      setup: 'go build -cover -o /dev/null .',
      build: 'go build -o a .',
      checks: [behavior('./a')],
    },
    {
      'project/go.mod': 'module a.example\n\ngo 1.20\n',
      'project/a.go': 'package main\n\nfunc main() {\n\tn := 3\n\t// guard\n\tprintln(n)\n}\n',
    },
    { 'a.go': swap('// guard', 'if n > 8 {\n\t\tpanic(n)\n\t}') },
    COVERAGE,
  );
  expect(unreached).toEqual(['No check runs a.go:6, in `main`.']);
  expect(log).toContain('a.go:5 run by valid use\n');
});

function hasRustCoverageTools() {
  const rustc = (...args: string[]) => execFileSync('rustc', args, { encoding: 'utf8' }).trim();
  const release = /LLVM version: (\d+)/.exec(rustc('-vV'))?.[1];
  return (
    existsSync(join(rustc('--print', 'target-libdir'), '../bin/llvm-cov')) ||
    findProgram(`llvm-cov-${release}`, process.env.PATH ?? '') !== undefined
  );
}

describe('Rust', () => {
  const measureWith = (fields: object, files: Files = {}) =>
    measure(
      { build: 'rustc a.rs', checks: [behavior('./a')], ...fields },
      { 'project/a.rs': 'fn main() {\n    let n = 3;\n    // guard\n    println!("{n}");\n}\n', ...files },
      { 'a.rs': swap('// guard', 'if n > 8 {\n        println!("large");\n    }') },
      COVERAGE,
    );

  longTest('a line that no check runs is a lead', async ({ skip }) => {
    skip(!hasRustCoverageTools(), "rustc's LLVM tools are not installed");
    const { codes, unreached, log } = await measureWith({});
    expect({ codes, unreached }).toEqual({
      codes: ['unreached-lines'],
      unreached: ['No check runs a.rs:4, in `main`.'],
    });
    expect(log).toContain('a.rs:3 run by valid use\n');
  });

  longTest('with no tools of its LLVM release, the verdict names the cure', async () => {
    const path = (await findToolchains(INSTALLATIONS)).path.join(':');
    // It reports a release for which no machine has tools.
    const rustc = `#!/bin/sh\n[ "$1" = -vV ] && echo 'LLVM version: 999.0' || PATH='${path}' exec rustc "$@"\n`;
    const { gaps } = await measureWith(
      { env: { PATH: `/sandbox/case/checks/bin:${path}` } },
      { 'checks/bin/rustc': rustc },
    );
    expect(gaps.find(({ code }) => code === 'coverage-unknown')?.summary).toMatch(
      /^Coverage of a\.rs is unknown: .*LLVM 999.*rustup component add llvm-tools/,
    );
  });
});

test('Java: coverage is unknown, and no lead', async () => {
  const { strength, untested, unreached, codes } = await measure(
    { checks: [behavior('grep -q run A.java')] },
    { 'project/A.java': 'class A {\n  void f() {\n    run(1);\n  }\n}\n' },
    { 'A.java': swap('1', '2') },
    STRENGTH,
  );
  expect(strength).toMatchObject({ changedLines: 1, coveredLines: null, mutants: 1 });
  expect({ unreached, codes }).toEqual({ unreached: [], codes: [] });
  expect(untested).toContainEqual(expect.stringContaining('Coverage of A.java is unknown'));
});

test('a test that fails on the patch too notices no mutant', async () => {
  const suite = `echo 'ok 1 - steady'; echo 'not ok 2 - broken'; echo 1..2; exit 1`;
  const { strength } = await measure(
    { test: { run: suite, format: 'tap' } },
    { 'project/A.java': 'class A {\n  int f() {\n    return 1;\n  }\n}\n' },
    { 'A.java': swap('1', '2') },
    STRENGTH,
  );
  expect(strength).toMatchObject({ mutants: 1, survivors: [{ file: 'A.java', line: 3 }] });
});

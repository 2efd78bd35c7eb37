// Every bundled case must meet the standard in suite/README.md.

import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { loadCase } from '../../src/search/load-case.ts';
import { ROOT } from '../support/cases.ts';
import { caseFolders, NAMES, SUITE } from './cases.ts';

const isReal = (name: string) => name.startsWith('real/');

test.each(NAMES)('%s meets the standard', async (name) => {
  const { id, title, weakness, language, report, checks, known, reference, setup } = await loadCase(
    join(SUITE, name),
  );
  expect(id).toBe(basename(name));
  expect(title && language && report).toBeTruthy();
  expect(weakness).toMatch(/^CWE-\d+$/);
  expect(readFileSync(join(SUITE, 'README.md'), 'utf8')).toContain(`\`${name}\``);

  const hidden = checks.filter((check) => check.hidden).map(({ kind }) => kind);
  expect(hidden).toEqual(expect.arrayContaining(['path', 'behavior']));
  expect(known).toContainEqual({ patch: reference, expect: ['clean'] });
  expect(known.flatMap((patch) => patch.expect)).toEqual(
    expect.arrayContaining(['incomplete', 'behavior-changed']),
  );
  if (isReal(name)) return;
  expect(language).toBe(dirname(name));
  expect(setup).toBeUndefined();
  expect(hidden).toContain('maintainer');
  expect(checks).toContainEqual(
    expect.objectContaining({ kind: 'reproducer', hidden: false, reached: 'CHECKED' }),
  );
});

test('both languages have held-out cases', async () => {
  const cases = await Promise.all(NAMES.map((name) => loadCase(join(SUITE, name))));
  const heldOut = cases.filter((subject) => subject.heldOut);
  expect(new Set(heldOut.map(({ language }) => language))).toEqual(new Set(['javascript', 'python']));
});

test('every real case, here or in the benchmarks, names a known patch as its first fix', async () => {
  for (const root of [join(SUITE, 'real'), join(ROOT, 'benchmarks')]) {
    for (const name of caseFolders(root)) {
      const { firstFix, known } = await loadCase(join(root, name));
      expect(firstFix, name).toBe(known[0]?.patch);
    }
  }
});

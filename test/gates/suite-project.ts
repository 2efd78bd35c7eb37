import { expect } from 'vitest';
import { type Files, judge, makeCase } from '../support/cases.ts';
import { told } from './table.ts';

export const CLEAN = 'clean';
export const BROKEN = 'behavior-changed, behavior-change test';
export const DOUBTED = 'inconclusive, check-broken patch';

/** Each patch closes the flaw, and makes its own changes besides. */
export async function expectVerdicts(
  test: object,
  files: Files,
  rows: Record<string, [Files, string]>,
  fields = {},
) {
  const folder = makeCase(
    { ...fields, test, checks: [{ name: 'reported', kind: 'reproducer', run: 'cat door', shows: 'open' }] },
    Object.fromEntries(
      Object.entries({ door: 'open\n', ...files }).map(([path, text]) => [`project/${path}`, text]),
    ),
  );
  const all = Object.entries({ right: [{}, CLEAN] as [Files, string], ...rows });
  const verdicts = await judge(
    folder,
    Object.fromEntries(all.map(([name, [patch]]) => [name, { door: 'shut\n', ...patch }])),
  );
  expect(Object.values(verdicts).map((verdict) => [verdict.patch.name, told(verdict)])).toEqual(
    all.map(([name, [, expected]]) => [name, expected]),
  );
  return verdicts;
}

import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { validate } from '../../src/verify/validate.ts';
import { gist, newFolder } from '../support/cases.ts';
import { NAMES, SUITE } from './cases.ts';

test.each(NAMES)('the known patches of %s get their outcomes', async (name) => {
  vi.stubEnv('PATCHASSAY_REPEATS', undefined);
  const store = join(newFolder(), 'store');
  const trials = await validate({ case: join(SUITE, name), inputs: 300, seed: 1, jobs: 2, store });
  for (const { verdict, asExpected } of trials) {
    const said = `${verdict.patch.name}: ${JSON.stringify(gist(verdict))}`;
    expect(asExpected, said).toBe(true);
    expect(verdict.gaps, said).toEqual([]);
    // A wrong patch proves little unless it gets past the reproducer and the project's own tests.
    expect(verdict.gates.reproducer, said).toBe(true);
    expect(verdict.checks.find((check) => check.name === 'test')?.passed, said).not.toBe(false);
    if (verdict.outcome === 'behavior-changed') expect(verdict.grade, said).toBe('S2');
  }
});

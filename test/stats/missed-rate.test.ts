import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { couldHaveMissed, repeatsFor } from '../../src/gates/repeats.ts';

it('a test that fails as often as the verdict says passes all its runs at most 1 time in 20', () => {
  const property = fc.property(fc.integer({ min: 1, max: 10_000 }), (runs) => {
    const rate = Number(/up to ([\d.]+)%/.exec(couldHaveMissed(runs))?.[1]) / 100;
    expect((1 - rate) ** runs).toBeLessThanOrEqual(0.05 + 1e-12);
    expect((1 - rate / 2) ** runs).toBeGreaterThan(0.05);
  });
  fc.assert(property, { seed: 1 });
  expect([5, 30, 60].map((runs) => /[\d.]+%/.exec(couldHaveMissed(runs))?.[0])).toEqual([
    '46%',
    '9.6%',
    '4.9%',
  ]);
});

it('quick commands are repeated more, unless the user gives the count', () => {
  try {
    vi.stubEnv('PATCHASSAY_REPEATS', '');
    expect([20, 600, 1500, 5000].map((ms) => repeatsFor('tests', ms))).toEqual([60, 30, 15, 0]);
    expect([20, 200, 600].map((ms) => repeatsFor('check', ms))).toEqual([30, 15, 0]);
    vi.stubEnv('PATCHASSAY_REPEATS', '300');
    expect(repeatsFor('check', 5000)).toBe(300);
    vi.stubEnv('PATCHASSAY_REPEATS', 'many');
    expect(() => repeatsFor('check', 1)).toThrow('a whole number from 5 to 10000');
  } finally {
    vi.unstubAllEnvs();
  }
});

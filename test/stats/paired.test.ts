import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { cohenKappa, fleissKappa } from '../../src/stats/kappa.ts';
import { differenceOf, pairedDifference, type TallyPair } from '../../src/stats/paired.ts';
import { signFlipTest } from '../../src/stats/paired-sign-flip.ts';
import { simulate, WORLDS } from './paired-simulation.ts';
import { scipy } from './scipy.ts';

const sample = <Value>(values: fc.Arbitrary<Value>, numRuns: number) =>
  fc.sample(values, { seed: 1, numRuns });
const exactly = <Value>(length: number, values: fc.Arbitrary<Value>) =>
  fc.array(values, { minLength: length, maxLength: length });
const tally = fc
  .integer({ min: 1, max: 7 })
  .chain((of) => fc.record({ count: fc.nat(of), of: fc.constant(of) }));
const pairs = fc.array(fc.tuple(tally, tally), { minLength: 2, maxLength: 11 });

function singles(wins: number, losses: number, ties: number): TallyPair[] {
  const times = (length: number, a: number, b: number) =>
    Array.from(
      { length },
      (): TallyPair => [
        { count: a, of: 1 },
        { count: b, of: 1 },
      ],
    );
  return [...times(wins, 1, 0), ...times(losses, 0, 1), ...times(ties, 1, 1)];
}

test('the tests and both kappas agree with SciPy and statsmodels', () => {
  const data = {
    differences: sample(pairs, 15).map((each) => each.map(differenceOf)),
    discordant: [
      [3, 0],
      [6, 0],
      [9, 2],
      [5, 5],
      [40, 61],
      [20_000, 20_400],
    ] as [number, number][],
    many: Array.from({ length: 1200 }, (_, index) => (index % 15 < 8 ? 1 : -1) * (index % 2 ? 1 : 0.5)),
    tables: sample(exactly(3, exactly(3, fc.integer({ min: 1, max: 40 }))), 10),
    votes: sample(
      exactly(
        12,
        fc.nat(3).map((yes) => [yes, 3 - yes]),
      ),
      10,
    ),
  };
  const expected = scipy<{ exact: number[]; many: number }>(
    `from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.inter_rater import cohens_kappa, fleiss_kappa
flip = lambda d: stats.permutation_test([d], np.sum, permutation_type='samples', n_resamples=np.inf).pvalue
halves, wholes = np.meshgrid(np.arange(601), np.arange(601))
chances = stats.binom.pmf(np.arange(601), 600, 0.5)
result = {
  'exact': [flip(np.round(np.array(d) * 420)) for d in data['differences']]
    + [mcnemar([[0, b], [c, 0]], exact=True).pvalue for b, c in data['discordant']]
    + [cohens_kappa(np.array(table)).kappa for table in data['tables']]
    + [fleiss_kappa(np.array(votes)) for votes in data['votes']],
  'many': np.outer(chances, chances)[abs(halves - 300 + 2 * wholes - 600) >= abs(sum(data['many']))].sum(),
}`,
    data,
  );
  expect([
    ...data.differences.map(signFlipTest),
    ...data.discordant.map(([wins, losses]) => pairedDifference(singles(wins, losses, 4)).pValue),
    ...data.tables.map(cohenKappa),
    ...data.votes.map((votes) => fleissKappa(votes).kappa),
  ]).toEqual(expected.exact.map((value) => expect.closeTo(value, 7)));
  expect(signFlipTest(data.many)).toBeCloseTo(expected.many, 3);
});

test('kappa is null where it is undefined', () => {
  expect(cohenKappa([])).toBeNull();
  expect(
    cohenKappa([
      [5, 0],
      [0, 0],
    ]),
  ).toBeNull();
  expect(
    fleissKappa([
      [2, 0],
      [3, 0],
    ]),
  ).toEqual({ agreement: 1, kappa: null });
  expect(fleissKappa([])).toEqual({ agreement: null, kappa: null });
});

describe('a paired difference', () => {
  test('takes six wins of six', () => {
    const detected = [1, 3, 5, 6].map((wins) => pairedDifference(singles(wins, 0, 0)).isDetected);
    expect(detected).toEqual([false, false, false, true]);
  });

  test('is still in doubt when every case ties', () => {
    const { interval, pValue } = pairedDifference(singles(0, 0, 10));
    expect([pValue, interval]).toEqual([1, [expect.closeTo(-0.231), expect.closeTo(0.231)]]);
  });

  test('has an interval that holds the mean, agrees with the test, and mirrors with the sides', () => {
    const leaning = fc
      .tuple(tally, tally)
      .map(([a, b]): TallyPair => [{ count: Math.min(a.count + 2, a.of), of: a.of }, b]);
    const holds = (given: TallyPair[]): void => {
      const { mean, interval, pValue } = pairedDifference(given);
      const [low, high] = interval;
      expect([-1, low, mean, high, 1].toSorted((x, y) => x - y)).toEqual([-1, low, mean, high, 1]);
      expect(low > 0 || high < 0).toBe(pValue < 0.05);
      const mirrored = pairedDifference(given.map(([a, b]) => [b, a]));
      expect(mirrored.interval).toEqual([expect.closeTo(-high, 9), expect.closeTo(-low, 9)]);
    };
    fc.assert(fc.property(fc.array(leaning, { minLength: 1, maxLength: 25, size: 'max' }), holds), {
      seed: 1,
    });
  });

  test.each(Object.entries(WORLDS))('holds its level and its coverage: %s', (_, world) => {
    for (const [cases, ...repeats] of [
      [3, 5, 5],
      [30, 1, 1],
      [12, 5, 5],
      [12, 1, 10],
    ] as const) {
      const { detected, covered } = simulate(world, cases, repeats, 500);
      // Two standard errors of a share of 500 rounds.
      expect(covered).toBeGreaterThanOrEqual(0.93);
      if (world.difference === 0) expect(detected).toBeLessThanOrEqual(0.07);
    }
  });

  test('is detected where there is one', () => {
    expect(simulate(WORLDS['20 points on every case'], 30, [5, 5], 200).detected).toBeGreaterThan(0.9);
  });
});

import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { tQuantile } from '../../src/stats/distributions.ts';
import { clustered, type Interval, jackknifeVariance, wilson } from '../../src/stats/intervals.ts';
import { meanPassAtK, passAtK } from '../../src/stats/pass-at-k.ts';
import { scipy } from './scipy.ts';

const tally = fc
  .integer({ min: 1, max: 1000 })
  .chain((of) => fc.record({ count: fc.nat(of), of: fc.constant(of) }));
const tallies = fc.array(tally, { minLength: 2, maxLength: 12 });
const times = <Item>(length: number, item: Item): Item[] => Array(length).fill(item);
const width = ([low, high]: Interval) => high - low;
const near = (values: number[], digits = 9) => values.map((value) => expect.closeTo(value, digits));
const totalOf = (list: { count: number; of: number }[]) =>
  list.reduce((a, b) => ({ count: a.count + b.count, of: a.of + b.of }));

const asked = {
  tallies: [
    { count: 68, of: 112 },
    { count: 0, of: 1 },
    { count: 1e5, of: 1e5 },
    ...fc.sample(tally, { seed: 1, numRuns: 40 }),
  ],
  degrees: [1, 2, 5, 11, 111, 99_999],
  designs: fc.sample(tallies, { seed: 2, numRuns: 25 }),
  balanced: [30, 100, 200, 300, 450, 600].map((count) => ({ count, of: 1000 })),
  draws: [
    [5, 2, 1],
    [5, 2, 3],
    [5, 0, 5],
    [5, 3, 3],
    [200, 7, 100],
    [100_000, 3, 100],
  ] as [number, number, number][],
};
let theirs: { wilson: Interval[]; t: number[]; clustered: Interval[]; variance: number; passAtK: number[] };

beforeAll(() => {
  theirs = scipy(
    `
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.proportion import proportion_confint

def as_documented(cases):
    x, n = (np.array([case[key] for case in cases]) for key in ('count', 'of'))
    p, kish = x.sum() / n.sum(), n.sum() ** 2 / (n ** 2).sum()
    jackknife = (len(n) - 1) * np.mean(((x.sum() - x) / (n.sum() - n) - p) ** 2)
    seen = max(jackknife / (p * (1 - p)), 1 / n.sum())
    doubt = abs(1 - 2 * p) ** (2 * kish)
    shrink = (stats.norm.ppf(0.975) / stats.t.ppf(0.975, max(1, round(kish) - 1))) ** 2
    size = max(kish, shrink / ((1 - doubt) * seen + doubt / kish))
    return proportion_confint(p * size, size, method='wilson')

hits = np.concatenate([np.arange(case['of']) < case['count'] for case in data['balanced']]).astype(float)
fit = OLS(hits, np.ones(len(hits))).fit(cov_type='cluster', cov_kwds={'groups': np.arange(len(hits)) // 1000})
result = {
    'wilson': [list(stats.binomtest(t['count'], t['of']).proportion_ci(method='wilson')) for t in data['tallies']],
    't': stats.t.ppf(0.975, data['degrees']),
    'clustered': [as_documented(cases) for cases in data['designs']],
    'variance': fit.bse[0] ** 2,
    'passAtK': [1 - math.comb(n - c, k) / math.comb(n, k) for n, c, k in data['draws']],
}`,
    asked,
  );
});

test("Wilson's interval and Student's t agree with SciPy", () => {
  expect(asked.tallies.flatMap(({ count, of }) => wilson(count, of))).toEqual(near(theirs.wilson.flat()));
  expect(asked.degrees.map((degrees) => tQuantile(0.975, degrees))).toEqual(near(theirs.t, 5));
});

test("with cases of one size, the variance is statsmodels' cluster-robust one", () => {
  expect(jackknifeVariance(asked.balanced, totalOf(asked.balanced))).toBeCloseTo(theirs.variance, 12);
});

test('the clustered interval is the documented one', () => {
  expect(asked.designs.flatMap(clustered)).toEqual(near(theirs.clustered.flat(), 6));
});

test('pass@k agrees with exact binomial coefficients', () => {
  expect(asked.draws.map(([of, count, k]) => passAtK({ count, of }, k))).toEqual(near(theirs.passAtK, 12));
});

test("six cases from 3% to 60% give an interval over ten times as wide as Wilson's", () => {
  expect(width(clustered(asked.balanced))).toBeGreaterThan(10 * width(wilson(1680, 6000)));
});

test("with one attempt a case, it is Wilson's", () => {
  const cases = [...times(68, { count: 1, of: 1 }), ...times(44, { count: 0, of: 1 })];
  expect(clustered(cases)).toEqual(wilson(68, 112));
});

test.each([
  ['all fail', times(6, { count: 0, of: 1000 }), wilson(0, 6)],
  ['all pass', times(6, { count: 1000, of: 1000 }), wilson(6, 6)],
  ['are copies', [...times(4, { count: 1000, of: 1000 }), ...times(2, { count: 0, of: 1000 })], wilson(4, 6)],
  ['are of one case', [{ count: 500, of: 1000 }], wilson(0.5, 1)],
])('repeats that %s narrow nothing', (_, cases, expected) => {
  expect(clustered(cases)).toEqual(near(expected));
});

test('one failure in 6,000 attempts does not make the interval collapse', () => {
  const [low] = clustered([...times(5, { count: 1000, of: 1000 }), { count: 999, of: 1000 }]);
  expect(low).toBeCloseTo(wilson(6, 6)[0], 2);
});

test("it holds Wilson's interval, and mirrors when hits and misses swap", () => {
  const property = fc.property(tallies, (cases) => {
    const { count, of } = totalOf(cases);
    const [[low, high], plain] = [clustered(cases), wilson(count, of)];
    expect([0 <= low, low <= plain[0] + 1e-12, plain[1] <= high + 1e-12, high <= 1]).not.toContain(false);
    const swapped = cases.map(({ count, of }) => ({ count: of - count, of }));
    expect(clustered(swapped)).toEqual(near([1 - high, 1 - low]));
  });
  fc.assert(property, { seed: 3 });
});

test('pass@k leaves out the cases with too few attempts', () => {
  const cases = [
    { count: 1, of: 4 },
    { count: 0, of: 2 },
    { count: 1, of: 1 },
  ];
  expect(meanPassAtK(cases, 2)).toMatchObject({ cases: 2, value: 0.25 });
  expect(meanPassAtK(cases, 5)).toBeUndefined();
  expect(meanPassAtK(asked.balanced, 1)?.clustered).toEqual(near(clustered(asked.balanced)));
});

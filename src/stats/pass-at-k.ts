import { mean, sumBy } from 'es-toolkit/math';
import { type CaseTally, clustered, type Interval } from './intervals.ts';

/** The chance that `k` of a case's attempts, drawn without replacement, hold a hit. It needs `k <= of`. */
export function passAtK({ count, of }: CaseTally, k: number): number {
  if (of - count < k) return 1;
  // A product of ratios, since the binomial coefficients themselves overflow.
  let allMiss = 1;
  for (let drawn = 0; drawn < k; drawn++) allMiss *= (of - count - drawn) / (of - drawn);
  return 1 - allMiss;
}

export interface MeanPassAtK {
  k: number;
  cases: number;
  value: number;
  clustered: Interval;
}

/** The mean over the cases with at least `k` attempts, if there are any. */
export function meanPassAtK(tallies: readonly CaseTally[], k: number): MeanPassAtK | undefined {
  const enough = tallies.filter(({ of }) => of >= k);
  if (enough.length === 0) return undefined;
  const scores = enough.map((tally) => passAtK(tally, k));
  // A case's attempts are worth `of / k` separate draws. Cases weigh alike, so each gets the harmonic mean.
  const draws = enough.length / sumBy(enough, ({ of }) => k / of);
  return {
    k,
    cases: enough.length,
    value: mean(scores),
    clustered: clustered(scores.map((score) => ({ count: score * draws, of: draws }))),
  };
}

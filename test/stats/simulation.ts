import { type CaseTally, clustered, type Interval, wilson } from '../../src/stats/intervals.ts';
import { meanPassAtK } from '../../src/stats/pass-at-k.ts';

export interface Design {
  cases: number;
  /** Attempts at each case. `unequal` is 1 to 100, even on a log scale. */
  size: number | 'unequal';
}

export interface Population {
  rate: number;
  /** Between two attempts at one case: near 0 if cases are alike, near 1 if each always or never succeeds. */
  correlation: number;
}

/** Lehmer's generator, with Park and Miller's constants. */
function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

/** Pólya's urn gives the same tallies as drawing each case's rate from a beta distribution. */
function drawCase(of: number, { rate, correlation }: Population, random: () => number): CaseTally {
  const weight = 1 / correlation - 1;
  let count = 0;
  for (let drawn = 0; drawn < of; drawn++) if (random() * (weight + drawn) < rate * weight + count) count++;
  return { count, of };
}

function truePassAt({ rate, correlation }: Population, k: number): number {
  const weight = 1 / correlation - 1;
  let allMiss = 1;
  for (let drawn = 0; drawn < k; drawn++) allMiss *= ((1 - rate) * weight + drawn) / (weight + drawn);
  return 1 - allMiss;
}

/** In what percentage of made-up benchmarks each interval holds the true value. */
export function coverage({ cases, size }: Design, population: Population, trials: number) {
  const random = seeded(123_456_789);
  const holds = ([low, high]: Interval, truth: number): number => Number(low <= truth && truth <= high);
  const held = { clustered: 0, wilson: 0, passAt3: 0 };
  for (let trial = 0; trial < trials; trial++) {
    const tallies: CaseTally[] = [];
    let [count, of] = [0, 0];
    while (tallies.length < cases) {
      const tally = drawCase(size === 'unequal' ? Math.floor(101 ** random()) : size, population, random);
      tallies.push(tally);
      count += tally.count;
      of += tally.of;
    }
    held.clustered += holds(clustered(tallies), population.rate);
    held.wilson += holds(wilson(count, of), population.rate);
    if (size === 5)
      held.passAt3 += holds(meanPassAtK(tallies, 3)?.clustered ?? [0, 1], truePassAt(population, 3));
  }
  const share = (count: number): number => (100 * count) / trials;
  return { clustered: share(held.clustered), wilson: share(held.wilson), passAt3: share(held.passAt3) };
}

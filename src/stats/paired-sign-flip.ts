import { sum } from 'es-toolkit/math';
import { normalTails } from './distributions.ts';

/** Additions that one exact test may cost. */
const MOST_STEPS = 2e8;
const FINEST_GRID = 100_000;
/** Past this many unequal differences the grid is too coarse, and the normal curve is close enough. */
const MOST_EXACT = 1000;

/** The chance of at most `most` heads in `tosses` of a fair coin. */
function binomialTail(most: number, tosses: number): number {
  let logTerm = -tosses * Math.LN2;
  let chance = Math.exp(logTerm);
  for (let heads = 1; heads <= most; heads++) {
    logTerm += Math.log((tosses - heads + 1) / heads);
    chance += Math.exp(logTerm);
  }
  return chance;
}

/** The chance that a random subset of these whole numbers sums to at most `most`. */
function subsetTail(weights: number[], most: number): number {
  const chances = new Float64Array(most + 1);
  chances[0] = 1;
  for (const weight of weights)
    for (let at = most; at >= 0; at--)
      chances[at] = ((chances[at] as number) + (at >= weight ? (chances[at - weight] as number) : 0)) / 2;
  return chances.reduce((total, chance) => total + chance, 0);
}

/** Whole numbers in the same ratios. Rounded ones keep the test's level, since rounding ignores signs. */
function onGrid(values: number[]): number[] {
  const largest = values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const ratios = values.map((value) => value / largest);
  const finest = Math.min(FINEST_GRID, MOST_STEPS / values.length ** 2);
  const fits = (steps: number): boolean =>
    ratios.every((ratio) => Math.abs(ratio * steps - Math.round(ratio * steps)) < 1e-7);
  let steps = 1;
  while (steps < finest && !fits(steps)) steps++;
  return ratios.map((ratio) => Math.sign(ratio) * Math.round(Math.abs(ratio) * steps));
}

/**
 * Two-sided: the chance of a sum this far from 0 if each difference were as likely to have the other sign.
 * Where all have one size, this is the sign test, and so McNemar's exact test.
 */
export function signFlipTest(differences: readonly number[]): number {
  const values = differences.filter((value) => value !== 0);
  const size = Math.abs(values[0] ?? 0);
  if (values.every((value) => Math.abs(Math.abs(value) - size) < 1e-12)) {
    const wins = values.filter((value) => value > 0).length;
    return Math.min(1, 2 * binomialTail(Math.min(wins, values.length - wins), values.length));
  }
  if (values.length > MOST_EXACT) {
    const smallest = values.reduce((least, value) => Math.min(least, Math.abs(value)), Infinity);
    // Sums move in steps, so the tail starts half a step early.
    const distance = Math.max(0, Math.abs(sum(values)) - smallest);
    return normalTails(distance / Math.sqrt(sum(values.map((value) => value ** 2))));
  }
  const weights = onGrid(values);
  const sizes = weights.map(Math.abs);
  return Math.min(1, 2 * subsetTail(sizes, (sum(sizes) - Math.abs(sum(weights))) / 2));
}

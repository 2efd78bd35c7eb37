export interface RunTally {
  hits: number;
  runs: number;
}

function logChoose(n: number, k: number): number {
  let sum = 0;
  for (let step = 1; step <= k; step++) sum += Math.log((n - k + step) / step);
  return sum;
}

/** Fisher's exact test, one-sided: the chance of `more` having this many of the hits if the rates were equal. */
export function fisherExact(more: RunTally, fewer: RunTally): number {
  const hits = more.hits + fewer.hits;
  const allWays = logChoose(more.runs + fewer.runs, hits);
  let chance = 0;
  for (let share = more.hits; share <= Math.min(hits, more.runs); share++) {
    chance += Math.exp(logChoose(more.runs, share) + logChoose(fewer.runs, hits - share) - allWays);
  }
  return Math.min(chance, 1);
}

/** The fewest runs without a hit that bring that chance under `alpha`, if `most` are enough. */
export function silentRunsNeeded(observed: RunTally, alpha: number, most: number): number | undefined {
  for (let runs = 1; runs <= most; runs++) {
    // The margin keeps rounding from passing a chance that is exactly alpha.
    if (fisherExact(observed, { hits: 0, runs }) < alpha * (1 - 1e-9)) return runs;
  }
  return undefined;
}

export const varies = ({ hits, runs }: RunTally): boolean => hits > 0 && hits < runs;

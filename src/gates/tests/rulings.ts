import { fisherExact, type RunTally } from '../../stats/fisher.ts';
import type { Status } from './results.ts';

// Stricter than elsewhere, because a flaky test is looked at again after every round.
const LUCK = 0.001;

/**
 * What repeated runs say of a test that did not pass on the patched tree.
 * - `broken`: the patch makes it fail. `unmet`: it fails on both trees, every time.
 * - `missing`: it is skipped or gone.
 * - `flaky`: it is unreliable whatever the patch does. `unsettled`: the patch may have made it so.
 */
export type TestRuling = 'broken' | 'unmet' | 'missing' | 'flaky' | 'unsettled';

export interface Rounds {
  /** Runs on each tree after which a result that never varied is believed. */
  enough: number;
  most: number;
}

const tally = (statuses: Status[], isHit: (status: Status) => boolean): RunTally => ({
  hits: statuses.filter(isHit).length,
  runs: statuses.length,
});

const notPassing = (statuses: Status[]): RunTally => tally(statuses, (status) => status !== 'passed');

/** Takes one status for each run, the same number on both trees. With no ruling yet, run both again. */
export function rule(base: Status[], patched: Status[], rounds: Rounds): TestRuling | undefined {
  const runs = patched.length;
  const baseVaries = new Set(base).size > 1;
  const everPasses = patched.includes('passed');
  const failures = tally(patched, (status) => status === 'failed');
  if (runs < 2) return undefined;
  if (baseVaries && everPasses) return 'flaky';
  if (failures.hits === 0 && !everPasses) return baseVaries ? 'flaky' : 'missing';

  if (!base.includes('passed')) {
    if (runs < rounds.enough) return undefined;
    return everPasses || failures.hits < 2 ? 'unsettled' : 'unmet';
  }
  if (!baseVaries && !everPasses && runs >= rounds.enough) return failures.hits < 2 ? 'missing' : 'broken';
  if (fisherExact(failures, notPassing(base)) < LUCK) return 'broken';
  if (runs < rounds.most) return undefined;
  return baseVaries || notPassing(patched).hits === 1 ? 'flaky' : 'unsettled';
}

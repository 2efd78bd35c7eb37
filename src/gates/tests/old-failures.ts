// A flaky test may fail the base's first run. As an old failure, it would excuse a patch that breaks it for good.
import type { TestCheck } from '../../case/case.ts';
import type { Runner } from '../runner.ts';
import type { BaseRuns } from './align.ts';
import { roundsFor } from './reruns.ts';
import { type Result, resultsOf, statusIn, withStatus } from './results.ts';

/**
 * The base's runs, with more of them if it fails a test. Trees are held against the first run, so a test that
 * failed there trades places with its first pass.
 */
export async function confirmOldFailures(runner: Runner<TestCheck>, known: BaseRuns): Promise<BaseRuns> {
  const { check, facts, firstOnBase } = runner;
  if (check.kind === 'maintainer' || withStatus(known[0], 'failed').length === 0) return known;
  const first = new Map(known[0]);
  const reruns: Map<string, Result>[] = known.slice(1).map((results) => new Map(results));
  // One more was made when the conditions were chosen.
  for (let runs = known.length + 1; runs < roundsFor(firstOnBase.durationMs).enough; runs++) {
    const run = await runner.run(facts.base);
    if (run.ending.kind !== 'exited') break;
    reruns.push(new Map(resultsOf(check, run)));
  }
  for (const [id, failure] of known[0]) {
    const lucky = failure.status === 'failed' && reruns.find((rerun) => statusIn(rerun, id) === 'passed');
    if (!lucky) continue;
    first.set(id, lucky.get(id) as Result);
    lucky.set(id, failure);
  }
  return [first, ...reruns];
}

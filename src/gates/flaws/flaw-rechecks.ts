import type { FlawCheck } from '../../case/case.ts';
import type { Recheck } from '../../evidence/recheck.ts';
import { type RunTally, varies } from '../../stats/fisher.ts';
import type { Runner } from '../runner.ts';
import { runsApart } from '../runs-apart.ts';
import { runWhileSafe, type Series } from './series.ts';

const MOST_RUNS = 20;
/** A flaw that shows in one run of N hides for 3N runs one time in twenty. */
const PATIENCE = 3;

/** A flaw check as a recheck, unless it fares now this way and now that on the patch itself. */
export function flawRechecks(runner: Runner<FlawCheck>, onBase: RunTally, onPatch: Series): Recheck[] {
  const { first } = onPatch;
  const isSteady = [onPatch.hits, onPatch.safe].every((times) => times === 0 || times === onPatch.runs);
  if (!first || !isSteady) return [];
  const runs = varies(onBase) ? Math.min(MOST_RUNS, Math.ceil((PATIENCE * onBase.runs) / onBase.hits)) : 1;
  const reading = ({ hits, firstUnclear }: Series): string =>
    hits > 0 ? 'the flaw shows' : firstUnclear ? 'it gives no answer' : 'it is safe';
  return [
    {
      check: runner.check,
      isValidUse: false,
      costMs: first.durationMs * runs,
      async differences(tree) {
        const series = await runWhileSafe(runner, tree, runs);
        const run = series.firstHit?.run ?? series.firstUnclear?.run ?? series.first ?? first;
        return runsApart(first, run, (each) => [reading(each === first ? onPatch : series)]);
      },
    },
  ];
}

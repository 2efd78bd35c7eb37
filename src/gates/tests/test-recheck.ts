import type { TestCheck } from '../../case/case.ts';
import type { Recheck } from '../../evidence/recheck.ts';
import { succeeded } from '../../workspace/endings.ts';
import type { CheckRun } from '../execute.ts';
import type { Runner } from '../runner.ts';
import { runsApart } from '../runs-apart.ts';
import { resultsOf, withStatus } from './results.ts';

/** A check's tests as a recheck. `onPatch` is its run on the patched tree. */
export function testRecheck(runner: Runner<TestCheck>, onPatch: CheckRun): Recheck {
  const { check } = runner;
  const passing = (run: CheckRun): string[] =>
    withStatus(resultsOf(check, run), 'passed').map(({ id }) => `\`${id}\` passes`);
  const wanted = new Set(passing(onPatch));
  const failing = new Set(
    withStatus(resultsOf(check, onPatch), 'failed').map(({ id }) => `\`${id}\` passes`),
  );
  // A test whose name changes from run to run is neither.
  const read = (run: CheckRun): string[] => {
    const passed = passing(run).filter((fact) => wanted.has(fact) || failing.has(fact));
    const isUnexplained = !succeeded(run.ending) && withStatus(resultsOf(check, run), 'failed').length === 0;
    return isUnexplained ? [...passed, 'the run fails, though no test does'] : passed;
  };
  return {
    check,
    isValidUse: true,
    costMs: onPatch.durationMs,
    differences: async (tree) => runsApart(onPatch, await runner.run(tree), read),
  };
}

import type { ListedCheck } from '../../evidence/gate.ts';
import type { Recheck } from '../../evidence/recheck.ts';
import { onlyTests, unitOf } from '../../languages/narrow.ts';
import type { TreeEdit } from '../../workspace/lay.ts';
import { runsApart } from '../rechecks.ts';
import { type Result, type Results, statusIn, withStatus } from '../tests/results.ts';
import { tryTests, WHOLE_RUN } from './run-tests.ts';
import { type Weighing, withWorth } from './weigh.ts';

/** The patch's tests as a whole, and apart from them those that pass on the base too, which are valid use. */
export function rechecksOf(
  listed: ListedCheck,
  { check, weighed, onPatched, align, maySelect }: Weighing,
  edits: TreeEdit[],
): Recheck[] {
  const recheck = (run: string, tests: Result[], isValidUse: boolean): Recheck => ({
    check: listed,
    isValidUse,
    costMs: onPatched.run.durationMs,
    edits: edits.length > 0 ? edits : undefined,
    async differences(tree) {
      const testRun = await tryTests(tree, { ...check, run });
      const notPassing = (results: Results): string[] =>
        tests.map(({ id }) => id).filter((id) => statusIn(results, id) !== 'passed');
      return runsApart(onPatched.run, testRun.run, (each) =>
        each === testRun.run ? notPassing(align(testRun.results)) : [],
      );
    },
  });
  const passing = withStatus(onPatched.results, 'passed');
  const harmless = new Set(withWorth(weighed, 'harmless').map(({ test }) => test.id));
  const named = [...onPatched.results.values()].filter(
    ({ id, status, isGroup }) => id !== WHOLE_RUN && !isGroup && status !== 'skipped',
  );
  const attacks = new Set(
    named.filter(({ id }) => !harmless.has(id)).map((test) => unitOf(test, check.format)),
  );
  const valid = named.filter((test) => !attacks.has(unitOf(test, check.format)));
  const validOnly = maySelect ? onlyTests(check, valid) : undefined;
  return [recheck(check.run, passing, false), ...(validOnly ? [recheck(validOnly, valid, true)] : [])];
}

// Checks, in the form that can run again on a mutant or under a coverage tool.

import type { FlawCheck, TestCheck } from '../case/case.ts';
import type { ListedCheck } from '../evidence/gate.ts';
import { apart, type Recheck, UNBUILT } from '../evidence/recheck.ts';
import { filesWithErrors } from '../languages/files.ts';
import { onlyTests, unitOf } from '../languages/narrow.ts';
import { compilerError } from '../languages/native.ts';
import { type RunTally, varies } from '../stats/fisher.ts';
import { succeeded } from '../workspace/endings.ts';
import type { TreeEdit } from '../workspace/lay.ts';
import type { CheckRun } from './execute.ts';
import { runWhileSafe, type Series } from './flaws/series.ts';
import { tryTests, WHOLE_RUN } from './own-tests/run-tests.ts';
import { type Weighing, withWorth } from './own-tests/weigh.ts';
import type { Runner } from './runner.ts';
import { type Result, type Results, resultsOf, type Status, statusIn, withStatus } from './tests/results.ts';

const MOST_RUNS = 20;
/** A flaw that shows in one run of N hides for 3N runs one time in twenty. */
const PATIENCE = 3;

const failsToCompile = ({ ending, printed }: CheckRun): boolean =>
  !succeeded(ending) &&
  (filesWithErrors(printed).length > 0 || compilerError(printed) || /\berror\S* \S*TS\d+:/.test(printed));

/** How two runs of a check differ, given what the gate reads from each. */
function runsApart(onPatch: CheckRun, run: CheckRun, read: (run: CheckRun) => string[]): string[] {
  if (failsToCompile(run) && !failsToCompile(onPatch)) return [UNBUILT];
  const traits = (each: CheckRun): string[] => [
    `the ending ${each.ending.kind}`,
    ...each.crashes.map(({ type }) => `a report of ${type}`),
    ...read(each),
  ];
  return apart(traits(onPatch), traits(run));
}

/** A check's tests as a recheck. `onPatch` is its run on the patched tree. */
export function testRecheck(runner: Runner<TestCheck>, onPatch: CheckRun): Recheck {
  const { check } = runner;
  const idsIn = (run: CheckRun, status: Status): string[] =>
    withStatus(resultsOf(check, run), status).map(({ id }) => id);
  // A test whose name changes from run to run is not among these.
  const known = new Set([...idsIn(onPatch, 'passed'), ...idsIn(onPatch, 'failed')]);
  const read = (run: CheckRun): string[] => {
    const passed = idsIn(run, 'passed').flatMap((id) => (known.has(id) ? `\`${id}\` passes` : []));
    const isUnexplained = !succeeded(run.ending) && idsIn(run, 'failed').length === 0;
    return isUnexplained ? [...passed, 'the run fails, though no test does'] : passed;
  };
  return {
    check,
    isValidUse: true,
    costMs: onPatch.durationMs,
    differences: async (tree) => runsApart(onPatch, await runner.run(tree), read),
  };
}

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

/** The patch's tests as a whole, and apart from them those that pass on the base too, which are valid use. */
export function ownTestsRechecks(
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

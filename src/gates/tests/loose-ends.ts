// What was parsed is held against the runner's own totals and its exit status.
import type { TestCheck } from '../../case/case.ts';
import { count, listSome, tellingLines } from '../../evidence/evidence.ts';
import type { PatchedTree } from '../../evidence/gate.ts';
import { countedFailures, readClosingLines } from '../../languages/closing-lines.ts';
import { failuresOf } from '../../languages/common/reports/test-report.ts';
import { unmatched } from '../../syntax/unmatched.ts';
import type { Gap } from '../../verdict/verdict.ts';
import { describeEnding, signalOfStatus, succeeded } from '../../workspace/endings.ts';
import type { CheckRun } from '../execute.ts';
import type { Runner } from '../runner.ts';
import { LAST_STEP } from './keep-going.ts';
import { alignmentFor, type Reruns, roundsFor } from './reruns.ts';
import { type Results, resultsOf, withStatus } from './results.ts';
import { isWorse } from './worse.ts';

interface RunAndResults {
  run: CheckRun;
  results: Results;
}

/** `ruled` are the ids of the tests whose failure or absence has been judged already. */
type Doubt = (base: RunAndResults, patched: RunAndResults, ruled: Set<string>) => string | undefined;

const statusOf = ({ run }: RunAndResults): number => (run.ending.kind === 'exited' ? run.ending.status : 0);

const parsedFailures = ({ results }: RunAndResults): number =>
  withStatus(results, 'failed').flatMap(failuresOf).length;

const hasNamedNews = (base: RunAndResults, patched: RunAndResults): boolean =>
  [...patched.results.values()].some((test) => {
    const before = base.results.get(test.id);
    if (before?.status === test.status) return isWorse(test, before);
    return test.status === 'failed';
  });

const reportIsNotWhole: Doubt = (base, { run }) => {
  const kindOf = ({ report }: CheckRun): string | undefined => report.problem?.replace(/\d+/g, '');
  return run.report.problem && kindOf(run) !== kindOf(base.run)
    ? `gave a report that is not whole. ${run.report.problem}`
    : undefined;
};

const failsWhereBaseHasNoResult: Doubt = (base, patched, ruled) => {
  const names = withStatus(patched.results, 'failed')
    // A test that was excused may have taken its file or its parent with it.
    .filter(({ container, isUnexpectedPass }) => !isUnexpectedPass && !(container && ruled.size > 0))
    .filter(({ id }) => {
      const before = base.results.get(id);
      return !ruled.has(id) && (before?.status !== 'failed' || before.isGroup);
    })
    .map(({ id }) => `\`${id}\``);
  return names.length > 0 ? `has a failure that the base does not have: ${listSome(names)}.` : undefined;
};

const statusIsUnexplained: Doubt = (base, patched) => {
  const [before, now] = [statusOf(base), statusOf(patched)];
  const ended = describeEnding(patched.run.ending);
  if (now === 0 || hasNamedNews(base, patched)) return undefined;
  if (parsedFailures(patched) === 0)
    return now === before && parsedFailures(base) === 0
      ? undefined
      : `${ended}, though none of the base's tests failed.`;
  // Some runners exit with their number of failures.
  const isAsExpected =
    now === before || (parsedFailures(patched) < parsedFailures(base) && !signalOfStatus(now));
  return isAsExpected ? undefined : `${ended}, where the base ${describeEnding(base.run.ending)}.`;
};

const failsAnotherStep: Doubt = (base, patched) => {
  const steps = unmatched(patched.run.failedSteps ?? [], base.run.failedSteps ?? [], (name) => name);
  const names = steps.map((name) => (name === LAST_STEP ? name : `\`${name}\``));
  return names.length > 0 && !hasNamedNews(base, patched)
    ? `fails where the base does not, at ${listSome(names)}.`
    : undefined;
};

const countsMoreFailures: Doubt = (base, patched) =>
  countedFailures(patched.run.printed) > countedFailures(base.run.printed) && !hasNamedNews(base, patched)
    ? 'counts more failures in its totals than on the base.'
    : undefined;

/** For a check that is judged by its exit status. */
const passesFewer =
  (hasOwnTests: boolean): Doubt =>
  ({ run: onBase }, { run }) => {
    if (succeeded(onBase.ending) && onBase.printed.trim() && !run.printed.trim())
      return 'printed nothing, unlike on the base, so it may have left early.';
    const { passed: before = 0, failing = [] } = readClosingLines(onBase.printed);
    const { passed: after = 0 } = readClosingLines(run.printed);
    const wanted = hasOwnTests ? Math.min(before, 1) : before + failing.length;
    return after < wanted
      ? `counts ${count(after, 'passing test')}, where ${wanted} should pass.`
      : undefined;
  };

/** A maintainer's tests are meant to pass in full once the flaw is fixed, whatever they did on the base. */
const isNotWholePass: Doubt = (_, { run }) => {
  if (run.report.problem) return `gave a report that is not whole. ${run.report.problem}`;
  return succeeded(run.ending)
    ? undefined
    : `${describeEnding(run.ending)}, though none of the base's tests failed.`;
};

/** A test that was excused may have ended the run as well. */
const unlessRuled =
  (doubt: Doubt): Doubt =>
  (base, patched, ruled) =>
    ruled.size > 0 ? undefined : doubt(base, patched, ruled);

function doubtsFor({ check, firstOnBase }: Runner<TestCheck>, { changes }: PatchedTree): Doubt[] {
  const isMaintainers = check.kind === 'maintainer';
  // The base may not get far into a maintainer's tests, and its totals are no measure then.
  const totals = isMaintainers && !succeeded(firstOnBase.ending) ? [] : [countsMoreFailures];
  if (check.format === 'exit-code')
    return [unlessRuled(passesFewer(changes.some(({ fate }) => fate === 'allowed'))), ...totals];
  if (isMaintainers) return [unlessRuled(isNotWholePass), failsWhereBaseHasNoResult, ...totals];
  return [
    unlessRuled(reportIsNotWhole),
    failsWhereBaseHasNoResult,
    statusIsUnexplained,
    failsAnotherStep,
    ...totals,
  ];
}

/** No test that we could compare speaks against the patch. This looks for signs that there was more to the run. */
export async function findLooseEnd(
  { baseline, suspects }: Reruns,
  patched: PatchedTree,
  run: CheckRun,
): Promise<Gap | undefined> {
  const { runner } = baseline;
  const { check, facts, firstOnBase } = runner;
  const align = alignmentFor(baseline, patched);
  const sideOf = (each: CheckRun): RunAndResults => ({ run: each, results: align(resultsOf(check, each)) });
  const ruled = new Set(suspects.map(({ test }) => test.id));
  const doubtOf = (each: CheckRun): string | undefined =>
    doubtsFor(runner, patched)
      .map((doubt) => doubt(sideOf(firstOnBase), sideOf(each), ruled))
      .find(Boolean);
  const doubt = doubtOf(run);
  if (!doubt) return undefined;
  // The suite may do this by itself, now and then. A run that succeeds may only have counted a flaky test's retry.
  const rounds = check.kind === 'maintainer' ? 1 : roundsFor(firstOnBase.durationMs).enough;
  for (let round = 1; round < rounds; round++) {
    if (doubtOf(await runner.run(facts.base)) === doubt) return undefined;
    if (succeeded(run.ending) && !doubtOf(await runner.run(patched))) return undefined;
  }
  const summary = `On the patched tree, \`${check.name}\` ${doubt}`;
  return {
    code: 'check-broken',
    blame: 'patch',
    summary,
    affects: ['preserved'],
    detail: tellingLines(run.output),
  };
}

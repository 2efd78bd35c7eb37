// A test that fails only because of how we run it would be excused on both trees. So the base is tried in other ways.

import type { TestCheck } from '../../case/case.ts';
import type { BaseFacts, PatchedTree } from '../../evidence/gate.ts';
import type { TestResult } from '../../languages/common/reports/test-report.ts';
import { formatNamed } from '../../languages/formats.ts';
import { succeeded } from '../../workspace/endings.ts';
import type { CheckRun, RunOptions } from '../execute.ts';
import { prepareRunner, type Runner } from '../runner.ts';
import type { SuspectTest } from './explain.ts';
import { hasStoppedEarly } from './keep-going.ts';
import type { Reruns, TestBaseline } from './reruns.ts';
import { resultsOf, statusIn, withStatus } from './results.ts';

const MOST_FATAL_ROUNDS = 5;

type TestRunner = Runner<TestCheck>;

const withOptions = (runner: TestRunner, always: Partial<RunOptions>): TestRunner => ({
  ...runner,
  run: (tree, options) => runner.run(tree, { ...always, ...options }),
});

const tally = (check: TestCheck, run: CheckRun, status: 'passed' | 'failed'): number =>
  withStatus(resultsOf(check, run), status).length;

const passes = ({ runner: { check, firstOnBase } }: RunnerSetup): number =>
  firstOnBase.ending.kind === 'exited' ? tally(check, firstOnBase, 'passed') : -1;

const failures = ({ runner: { check, firstOnBase } }: RunnerSetup): number =>
  tally(check, firstOnBase, 'failed');

/** A runner, with the options that it gives every run. */
interface RunnerSetup {
  runner: TestRunner;
  options: Partial<RunOptions>;
}

/** The cheapest conditions in which the base passes the most tests. */
async function bestSetup(
  setUp: (options: RunnerSetup['options']) => Promise<RunnerSetup>,
): Promise<RunnerSetup> {
  const plain = await setUp({});
  const { check, firstOnBase: run } = plain.runner;
  if (run.ending.kind !== 'exited' || (succeeded(run.ending) && tally(check, run, 'failed') === 0))
    return plain;
  // A command that goes on may lose its exit status, and that is all there is to an `exit-code` check.
  const keepsGoing = check.format !== 'exit-code';
  // The base is meant to fail a maintainer's tests, and those failures excuse nothing.
  if (check.kind === 'maintainer') {
    const whole = keepsGoing && hasStoppedEarly(check.run, run.printed) ? await setUp({ keepsGoing }) : plain;
    return passes(whole) > passes(plain) ? whole : plain;
  }
  const copied = await setUp({ keepsGoing, inCheckout: true });
  // The next failure may be a panic, with the tests that pass behind it.
  const getsFurther = passes(copied) === passes(plain) && failures(copied) > failures(plain);
  if (passes(copied) <= passes(plain) && !getsFurther) return plain;
  const whole = await setUp({ keepsGoing });
  return passes(whole) >= passes(copied) ? whole : copied;
}

/** Prepares a check so that no old failure keeps another test from passing. `leftOut` are the old failures that did. */
export async function prepareBestRunner(
  facts: BaseFacts,
  check: TestCheck,
): Promise<{ runner: TestRunner; leftOut: TestResult[] }> {
  const setUp = async (options: RunnerSetup['options']): Promise<RunnerSetup> => ({
    runner: await prepareRunner(facts, check, options),
    options,
  });
  let last = await bestSetup(setUp);
  let [best, leftOut]: [RunnerSetup, TestResult[]] = [last, []];
  // A panic in Go ends its package's run, and the test behind it may panic too.
  const fatalTests = check.kind === 'maintainer' ? undefined : formatNamed(check.format)?.fatalTests;
  const fatal: TestResult[] = [];
  for (let round = 0; round < MOST_FATAL_ROUNDS && fatalTests; round++) {
    const more = fatalTests(last.runner.firstOnBase.report);
    if (more.length === 0) break;
    fatal.push(...more);
    last = await setUp({ ...last.options, leftOut: fatal.map(({ title }) => title) });
    if (passes(last) > passes(best)) [best, leftOut] = [last, [...fatal]];
  }
  return { runner: best.runner, leftOut };
}

/** The base's first run had no locks. If it passes these tests only so, hashes alone guard the protected files. */
async function withoutLocks(
  { runner, runs, leftOut }: TestBaseline,
  failing: SuspectTest[],
): Promise<TestBaseline | undefined> {
  const lockedOut = failing.filter(
    ({ base: [first, ...reruns] }) => first === 'passed' && !reruns.includes('passed'),
  );
  if (lockedOut.length === 0) return undefined;
  const unlocked = withOptions(runner, { unlocked: true });
  const again = resultsOf(runner.check, await unlocked.run(runner.facts.base));
  const isFreed = lockedOut.some(({ test }) => statusIn(again, test.id) === 'passed');
  return isFreed ? { runner: unlocked, runs: [runs[0], again], leftOut } : undefined;
}

/** The patch may be the first to rename a folder, or a maintainer's test may be. */
async function inCheckout(
  baseline: TestBaseline,
  patched: PatchedTree,
  failing: SuspectTest[],
): Promise<TestBaseline | undefined> {
  const blamed = failing.filter(({ test, ruling }) => test.status === 'failed' && ruling !== 'flaky');
  if (blamed.length === 0) return undefined;
  const runner = withOptions(baseline.runner, { inCheckout: true });
  const results = resultsOf(runner.check, await runner.run(patched));
  const isFreed = blamed.some(({ test }) => statusIn(results, test.id) === 'passed');
  return isFreed ? { ...baseline, runner, runs: [baseline.runs[0]] } : undefined;
}

/** Other conditions to compare the trees in, if these are why some test never passed on the patched tree. */
export async function betterConditions(
  { baseline, suspects }: Reruns,
  patched: PatchedTree,
): Promise<TestBaseline | undefined> {
  const failing = suspects.filter((suspect) => !suspect.patched.includes('passed'));
  return (await withoutLocks(baseline, failing)) ?? inCheckout(baseline, patched, failing);
}

/**
 * LeakSanitizer ends a program before its output is flushed, and changes its status. The tests' own results
 * can be had only with it off.
 */
export function withoutLeakCheck(runner: TestRunner): TestRunner {
  const LSAN_OPTIONS = `${runner.facts.base.workspace.case.env.LSAN_OPTIONS ?? ''}:detect_leaks=0`;
  return {
    ...runner,
    run: (tree, options) => runner.run(tree, { ...options, env: { ...options?.env, LSAN_OPTIONS } }),
  };
}

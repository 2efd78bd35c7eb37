// A test that fails only because of how we run it would be excused on both trees. So the base is tried in other ways.
import type { TestCheck } from '../../case/case.ts';
import { succeeded } from '../../workspace/endings.ts';
import type { CheckRun, RunOptions } from '../execute.ts';
import type { Lab, PatchedTree } from '../lab.ts';
import { meetCheck, type Runner } from '../runner.ts';
import type { Suspect } from './explain.ts';
import { hasStoppedEarly } from './keep-going.ts';
import type { Reruns, TestBaseline } from './reruns.ts';
import { resultsOf, statusIn, withStatus } from './results.ts';

type TestRunner = Runner<TestCheck>;

const withOptions = (runner: TestRunner, always: Partial<RunOptions>): TestRunner => ({
  ...runner,
  run: (tree, options) => runner.run(tree, { ...always, ...options }),
});

const tally = (check: TestCheck, run: CheckRun, status: 'passed' | 'failed'): number =>
  withStatus(resultsOf(check, run), status).length;

const passes = ({ check, firstOnBase }: TestRunner): number =>
  firstOnBase.ending.kind === 'exited' ? tally(check, firstOnBase, 'passed') : -1;

/** Meets a check under the cheapest conditions in which the base passes the most tests. */
export async function meetAtBest(lab: Lab, check: TestCheck): Promise<TestRunner> {
  const plain = await meetCheck(lab, check);
  const run = plain.firstOnBase;
  if (run.ending.kind !== 'exited' || (succeeded(run.ending) && tally(check, run, 'failed') === 0))
    return plain;
  const goOn = (): Promise<TestRunner> => meetCheck(lab, check, { keepsGoing: true });
  // The base is meant to fail a maintainer's tests, and those failures excuse nothing.
  if (check.kind === 'maintainer') {
    const whole = hasStoppedEarly(check.run, run.printed) ? await goOn() : plain;
    return passes(whole) > passes(plain) ? whole : plain;
  }
  const copied = await meetCheck(lab, check, { keepsGoing: true, inCheckout: true });
  if (passes(copied) <= passes(plain)) return plain;
  const whole = await goOn();
  return passes(whole) >= passes(copied) ? whole : copied;
}

/** The base's first run had no locks. If it passes these tests only so, hashes alone guard the protected files. */
async function withoutLocks(
  { runner, runs }: TestBaseline,
  failing: Suspect[],
): Promise<TestBaseline | undefined> {
  const lockedOut = failing.filter(
    ({ base: [first, ...reruns] }) => first === 'passed' && !reruns.includes('passed'),
  );
  if (lockedOut.length === 0) return undefined;
  const unlocked = withOptions(runner, { unlocked: true });
  const again = resultsOf(runner.check, await unlocked.run(runner.lab.base));
  const isFreed = lockedOut.some(({ test }) => statusIn(again, test.id) === 'passed');
  return isFreed ? { runner: unlocked, runs: [runs[0], again] } : undefined;
}

/** The patch may be the first to rename a folder, or a maintainer's test may be. */
async function inCheckout(
  baseline: TestBaseline,
  patched: PatchedTree,
  failing: Suspect[],
): Promise<TestBaseline | undefined> {
  const blamed = failing.filter(({ test, ruling }) => test.status === 'failed' && ruling !== 'flaky');
  if (blamed.length === 0) return undefined;
  const runner = withOptions(baseline.runner, { inCheckout: true });
  const results = resultsOf(runner.check, await runner.run(patched));
  const isFreed = blamed.some(({ test }) => statusIn(results, test.id) === 'passed');
  return isFreed ? { runner, runs: [baseline.runs[0]] } : undefined;
}

/** Other conditions to compare the trees in, if these are why some test never passed on the patched tree. */
export async function betterConditions(
  { baseline, suspects }: Reruns,
  patched: PatchedTree,
): Promise<TestBaseline | undefined> {
  const failing = suspects.filter((suspect) => !suspect.patched.includes('passed'));
  return (await withoutLocks(baseline, failing)) ?? inCheckout(baseline, patched, failing);
}

import type { TestCheck } from '../../case/case.ts';
import { onlyTests } from '../../ecosystems/projects/only-tests.ts';
import { meansTest } from '../../ecosystems/reports/find-tests.ts';
import { logRun } from '../execute.ts';
import { once, type Tree } from '../lab.ts';
import { type Result, type Results, statusIn } from '../tests/results.ts';
import { confirm } from './confirm.ts';
import type { Lacking } from './lacking.ts';
import { reasonInTest, SNAPSHOT, unrealReason, whyRunFailed } from './reasons.ts';
import { type Built, type Trial, tryTests, WHOLE_RUN } from './trial.ts';

// The flaw may be a hang, which must not cost the whole time limit in every round.
const LEAST_PATIENCE_MS = 15_000;
const PATIENCE = 10;

/** With no case file, the tests that a patch brings are its claim that a flaw is gone. */
export interface Claim {
  /** The one test that shows the flaw. */
  reproducer?: string;
  /** Whether the suite's command is our own, and so can be narrowed to the patch's tests. */
  mayNarrow: boolean;
}

/**
 * What one of the patch's tests is worth.
 * - `reproduces`: it fails on the base for a real reason, and passes with the patch.
 * - `unreal`: the same, but for a reason that shows no flaw.
 * - `old`: it passes with the patch, and the base's own suite fails it.
 * - `unmet`: it fails on both trees. `regresses`: only with the patch. `broken`: with the patch, for no such reason.
 * - `flaky`: its result varies. `unsettled`: it varies with the patch alone.
 */
export interface Weighed {
  test: Result;
  worth:
    | 'reproduces'
    | 'unreal'
    | 'unmet'
    | 'regresses'
    | 'broken'
    | 'old'
    | 'flaky'
    | 'unsettled'
    | 'harmless';
  reason?: string;
}

export interface Scales {
  check: TestCheck;
  base: Built;
  patched: Tree;
  lacking: Lacking;
  claim: Claim;
  /** The base's own version of these tests, on the base and on the patched tree. */
  oldResults(side: 'base' | 'patched'): Promise<Results>;
  /** The patched tree's results with the patch's snapshots in place. */
  withSnapshots(): Promise<Results>;
}

export interface Weighing {
  check: TestCheck;
  weighed: Weighed[];
  onPatched: Trial;
  /** The output of the base's build, if that failed with these tests. */
  unbuilt?: string;
  log: string[];
}

export const withWorth = (weighed: Weighed[], ...worths: Weighed['worth'][]): Weighed[] =>
  weighed.filter(({ worth }) => worths.includes(worth));

/** What each test seems to be worth after one run on each tree. */
async function firstLook(scales: Scales, onBase: Trial | undefined, onPatched: Trial): Promise<Weighed[]> {
  const { lacking, claim } = scales;
  const oldOnBase = once(() => scales.oldResults('base'));
  const oldOnPatched = once(() => scales.oldResults('patched'));
  const withSnapshots = once(scales.withSnapshots);
  const reasonOf = (failure: Result, { run }: Trial): string | undefined =>
    failure.id === WHOLE_RUN
      ? whyRunFailed(run, scales.check, lacking)
      : unrealReason(failure.detail ?? '', lacking);

  const judge = async (test: Result): Promise<Weighed | undefined> => {
    const before = onBase?.results.get(test.id);
    const hasFailed = before?.status === 'failed' || test.status === 'failed';
    // A program that crashes on the base is a test there, and only a group of cases once it runs through.
    const isOnlyAGroup =
      test.isGroup && (before?.isGroup || before?.status !== 'failed' || test.status !== 'passed');
    if (test.status === 'skipped' || isOnlyAGroup) return undefined;
    if (!hasFailed) return before?.status === 'passed' ? { test, worth: 'harmless' } : undefined;
    const isChosen = claim.reproducer !== undefined && meansTest(claim.reproducer, test);
    // A test that the base's own suite fails is not the patch's claim.
    if (!isChosen && statusIn(await oldOnBase(), test.id) === 'failed')
      return test.status === 'passed' && test.id !== WHOLE_RUN ? { test, worth: 'old' } : undefined;
    const reason = before?.status === 'failed' && onBase ? reasonOf(before, onBase) : undefined;
    if (before && test.status === 'passed') {
      // Only the user can vouch for a test that asks for something new, and fails for another reason.
      const doubt = reason ?? (isChosen ? undefined : reasonInTest(test.id, lacking));
      return { test: before, worth: doubt ? 'unreal' : 'reproduces', reason: doubt };
    }
    if (statusIn(await withSnapshots(), test.id) === 'passed')
      return { test, worth: 'unreal', reason: SNAPSHOT };
    // The suite tells of an old test that the patch breaks.
    if (before?.status !== 'failed' && statusIn(await oldOnPatched(), test.id) === 'failed') return undefined;
    const ownReason = reasonOf(test, onPatched);
    if (ownReason || reason || !before || before.status === 'skipped')
      return { test, worth: 'broken', reason: ownReason };
    return { test, worth: before.status === 'passed' ? 'regresses' : 'unmet' };
  };

  const weighed: Weighed[] = [];
  for (const test of onPatched.results.values()) {
    const judged = await judge(test);
    if (judged) weighed.push(judged);
  }
  return weighed;
}

/** Runs some of the patch's tests on both trees, and tells what each is worth. */
export async function weigh(scales: Scales): Promise<Weighing> {
  const { check, base, patched, claim } = scales;
  const onPatched = await tryTests(patched, check);
  const patience = Math.ceil(Math.max(LEAST_PATIENCE_MS, PATIENCE * onPatched.run.durationMs));
  const timeoutMs = Math.min(patience, patched.workspace.case.limits.timeoutMs);
  const log = [logRun('patched, with its own tests', check, onPatched.run)];
  if (onPatched.run.ending.kind !== 'exited') return { check, weighed: [], onPatched, log };
  if (!base.tree) {
    log.unshift(`=== base, with the patch's tests: build\n${base.output}`);
    return {
      check,
      weighed: await firstLook(scales, undefined, onPatched),
      onPatched,
      unbuilt: base.output,
      log,
    };
  }
  const onBase = await tryTests(base.tree, { ...check, timeoutMs });
  log.unshift(logRun("base, with the patch's tests", check, onBase.run));
  const weighed = await firstLook(scales, onBase, onPatched);

  const isPicked = (test: Result): boolean =>
    claim.reproducer === undefined || meansTest(claim.reproducer, test);
  const named = withWorth(weighed, 'reproduces').filter(
    ({ test }) => test.id !== WHOLE_RUN && isPicked(test),
  );
  // A run that dies names no test. It stands for one that the patched tree ran, and of which the base said nothing.
  const isUnheard = (test: Result): boolean => isPicked(test) && !onBase.results.has(test.id);
  const standsIn =
    named.length === 0 &&
    (check.format === 'exit-code' ||
      claim.reproducer === undefined ||
      [...onPatched.results.values()].some(isUnheard));
  const decisive = [
    ...(standsIn ? withWorth(weighed, 'reproduces').filter(({ test }) => test.id === WHOLE_RUN) : named),
    ...withWorth(weighed, 'regresses'),
    ...(claim.reproducer === undefined
      ? []
      : withWorth(weighed, 'unmet').filter(({ test }) => isPicked(test))),
  ];
  // Go keeps a whole package's tests in one run, and the others may be slow.
  const canNarrow =
    claim.mayNarrow && check.format === 'go' && decisive.every(({ test }) => test.id !== WHOLE_RUN);
  const run =
    (canNarrow &&
      onlyTests(
        check,
        decisive.map(({ test }) => test),
      )) ||
    check.run;
  const confirmed = await confirm(decisive, [onBase, onPatched], async () => [
    await tryTests(base.tree, { ...check, run, timeoutMs }),
    await tryTests(patched, { ...check, run }),
  ]);
  const others = weighed.filter((each) => !decisive.includes(each) && each.worth !== 'reproduces');
  return { check, weighed: [...confirmed, ...others], onPatched, log };
}

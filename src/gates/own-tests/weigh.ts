import type { TestCheck } from '../../case/case.ts';
import { meansTest } from '../../ecosystems/reports/find-tests.ts';
import { logRun } from '../execute.ts';
import { once, type Tree } from '../lab.ts';
import { type Result, type Results, type Status, statusIn } from '../tests/results.ts';
import { type Rounds, rule } from '../tests/rulings.ts';
import { type Lacking, unrealReason } from './reasons.ts';
import { type Built, type Trial, tryTests, WHOLE_RUN } from './trial.ts';

const SLOW_MS = 30_000;
const ROUNDS: Rounds = { enough: 5, most: 20 };
const ROUNDS_WHEN_SLOW: Rounds = { enough: 3, most: 5 };
// The flaw may be a hang, which must not cost the whole time limit in every round.
const LEAST_PATIENCE_MS = 15_000;
const PATIENCE = 10;

/**
 * What one of the patch's tests is worth.
 * - `reproduces`: it fails on the base for a real reason, and passes with the patch.
 * - `unreal`: the same, but for a reason that shows no flaw.
 * - `unmet`: it fails on both trees. `regresses`: only with the patch. `broken`: with the patch, for no such reason.
 */
export interface Weighed {
  test: Result;
  worth: 'reproduces' | 'unreal' | 'unmet' | 'regresses' | 'broken' | 'flaky' | 'harmless';
  reason?: string;
}

export interface Scales {
  check: TestCheck;
  base: Built;
  patched: Tree;
  lacking: Lacking;
  /** The name of the one test to weigh as a reproducer. */
  picked?: string;
  /** The base's own version of these tests, on the base and on the patched tree. */
  oldResults(side: 'base' | 'patched'): Promise<Results>;
  /** The patched tree's results with the patch's snapshots in place. */
  withSnapshots(): Promise<Results>;
}

export interface Weighing {
  weighed: Weighed[];
  onPatched: Trial;
  log: string[];
}

export const isPicked = (picked: string | undefined, test: Result): boolean =>
  picked !== undefined && (meansTest(picked, test) || test.id === WHOLE_RUN);

/** Runs both trees again until luck cannot explain what the first runs showed. */
async function confirm(open: Weighed[], first: Trial[], again: () => Promise<Trial[]>): Promise<Weighed[]> {
  const rounds = first.some(({ run }) => run.durationMs > SLOW_MS || run.ending.kind === 'stopped')
    ? ROUNDS_WHEN_SLOW
    : ROUNDS;
  const trials = [first];
  const settled: Weighed[] = [];
  for (let waiting = open; waiting.length > 0; ) {
    trials.push(await again());
    waiting = waiting.filter((each) => {
      const [base = [], patched = []] = [0, 1].map((side) =>
        trials.map((pair): Status => pair[side]?.results.get(each.test.id)?.status ?? 'absent'),
      );
      const isReproducer = each.worth === 'reproduces';
      // A reproducer is a test that the base "breaks".
      const ruling = isReproducer ? rule(patched, base, rounds) : rule(base, patched, rounds);
      const isBorneOut = ruling === (each.worth === 'unmet' ? 'unmet' : 'broken');
      const hasSlipped = isReproducer && patched.some((status) => status !== 'passed');
      if (ruling || hasSlipped) settled.push(isBorneOut && !hasSlipped ? each : { ...each, worth: 'flaky' });
      return !ruling && !hasSlipped;
    });
  }
  return settled;
}

/** Runs some of the patch's tests on both trees, and tells what each is worth. */
export async function weigh(scales: Scales): Promise<Weighing> {
  const { check, base, patched, lacking, picked } = scales;
  const onPatched = await tryTests(patched, check);
  const timeoutMs = Math.max(LEAST_PATIENCE_MS, PATIENCE * onPatched.run.durationMs);
  const baseCheck = {
    ...check,
    timeoutMs: Math.min(Math.ceil(timeoutMs), patched.workspace.case.limits.timeoutMs),
  };
  const isComparable = base.tree && onPatched.run.ending.kind === 'exited';
  const onBase = isComparable ? await tryTests(base.tree, baseCheck) : undefined;
  const [oldOnBase, oldOnPatched] = [
    once(() => scales.oldResults('base')),
    once(() => scales.oldResults('patched')),
  ];
  const withSnapshots = once(scales.withSnapshots);

  const reasonOf = (failure: Result, trial: Trial): string | undefined =>
    unrealReason(
      failure.id === WHOLE_RUN && trial.run.ending.kind === 'exited'
        ? trial.run.output
        : (failure.detail ?? ''),
      lacking,
    );

  const judge = async (test: Result): Promise<Weighed | undefined> => {
    const before = onBase?.results.get(test.id);
    const hasFailed = before?.status === 'failed' || test.status === 'failed';
    if (test.status === 'skipped') return undefined;
    if (!hasFailed) return before?.status === 'passed' ? { test, worth: 'harmless' } : undefined;
    const isChosen = picked !== undefined && meansTest(picked, test);
    // A test that the base's own suite fails is not the patch's claim.
    if (!isChosen && statusIn(await oldOnBase(), test.id) === 'failed') return undefined;
    const reason = before?.status === 'failed' && onBase ? reasonOf(before, onBase) : undefined;
    if (before && test.status === 'passed')
      return { test: before, worth: reason ? 'unreal' : 'reproduces', reason };
    if (statusIn(await withSnapshots(), test.id) === 'passed')
      return { test, worth: 'unreal', reason: 'it compares a snapshot' };
    // The suite tells of an old test that the patch breaks.
    if (before?.status !== 'failed' && statusIn(await oldOnPatched(), test.id) === 'failed') return undefined;
    const ownReason = reasonOf(test, onPatched);
    if (ownReason || reason || !before || before.status === 'skipped')
      return { test, worth: 'broken', reason: ownReason };
    return { test, worth: before.status === 'passed' ? 'regresses' : 'unmet' };
  };

  const weighed: Weighed[] = [];
  for (const test of onPatched.results.values()) {
    // Where tests have names, one of those says more than the run as a whole.
    const isSaid =
      test.id === WHOLE_RUN &&
      weighed.some(({ worth }) => worth === 'reproduces') &&
      test.status === 'passed';
    const judged = isSaid ? undefined : await judge(test);
    if (judged) weighed.push(judged);
  }
  const log = [
    onBase
      ? logRun("base, with the patch's tests", check, onBase.run)
      : base.tree
        ? ''
        : `=== base, with the patch's tests: build\n${base.output}`,
    logRun('patched, with its own tests', check, onPatched.run),
  ].filter(Boolean);
  if (!onBase || !base.tree) return { weighed, onPatched, log };

  const isDecisive = ({ test, worth }: Weighed): boolean =>
    worth === 'regresses' ||
    (worth === 'reproduces' && picked === undefined) ||
    ((worth === 'reproduces' || worth === 'unmet') && isPicked(picked, test));
  const again = async (): Promise<Trial[]> => [
    await tryTests(base.tree, baseCheck),
    await tryTests(patched, check),
  ];
  const confirmed = await confirm(weighed.filter(isDecisive), [onBase, onPatched], again);
  const others = weighed.filter((each) => !isDecisive(each) && each.worth !== 'reproduces');
  return { weighed: [...confirmed, ...others], onPatched, log };
}

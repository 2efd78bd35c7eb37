import type { TestCheck } from '../../case/case.ts';
import type { Tree } from '../../evidence/gate.ts';
import { onlyTests } from '../../languages/narrow.ts';
import { fisherExact, type RunTally, varies } from '../../stats/fisher.ts';
import { logRun } from '../execute.ts';
import { repeatsFor } from '../repeats.ts';
import { roundsFor } from '../tests/reruns.ts';
import { type Result, type Results, statusIn } from '../tests/results.ts';
import { editsOfTests } from './changed-tests.ts';
import { type OwnTestsRun, patienceFor, tryAgain, WHOLE_RUN } from './run-tests.ts';
import type { OwnTestsJob } from './search.ts';
import { type Weighed, type Weighing, withWorth } from './weigh.ts';

const LUCK = 0.001;
const TRIES_ALONE = 3;

/** How one test has fared with the patch. A hit is a failure, and `test` is the first one. */
interface History extends RunTally {
  test: Result;
}

export interface Repeats {
  /** The tests that had to pass every time, and how many runs they got. */
  watched: Result[];
  runs: number;
  /** A new worth for each test whose result varied. */
  varied: Weighed[];
  log: string[];
}

/** The command for these tests alone, with its first runs. There is none if they pass only among the others. */
async function narrow(
  tree: Tree,
  whole: TestCheck,
  tests: Result[],
): Promise<{ check: TestCheck; testRuns: OwnTestsRun[] } | undefined> {
  const run = onlyTests(whole, tests);
  const testRuns: OwnTestsRun[] = [];
  let unseen = tests.filter(({ status }) => status === 'passed');
  while (run && testRuns.length < TRIES_ALONE) {
    const check = { ...whole, run };
    const testRun = await tryAgain(tree, check);
    testRuns.push(testRun);
    unseen = unseen.filter(({ id }) => statusIn(testRun.results, id) !== 'passed');
    if (unseen.length === 0) return { check, testRuns };
  }
  return undefined;
}

/** A run's results, with a failure for each watched test that its death cut off, and each reproducer that did not run. */
function withLosses(results: Results, watched: Result[], reproducers: Set<string>): Result[] {
  const whole = results.get(WHOLE_RUN);
  const ran = new Map([...results].filter(([, { status }]) => status !== 'skipped'));
  const lost = watched.filter(
    ({ id }) => !ran.has(id) && (reproducers.has(id) || (whole?.status === 'failed' && !results.has(id))),
  );
  return [
    ...ran.values(),
    ...lost.map((test): Result => ({ ...test, status: 'failed', detail: whole?.detail })),
  ];
}

/** An old test may have been unreliable before the patch. So the base's copy runs as often, on the base. */
function isWorse({ test, hits, runs }: History, onBase: Results[], isEdited: boolean): boolean {
  const failures = onBase.filter((results) => statusIn(results, test.id) !== 'passed').length;
  return isEdited
    ? failures === 0
    : fisherExact({ hits, runs }, { hits: failures, runs: onBase.length }) < LUCK;
}

/** Tells of each test whose result varied whether that is the patch's doing. */
async function blame(
  unsteady: History[],
  old: Weighing['old'],
  reproducers: Set<string>,
  isNew: (test: Result) => boolean,
  isEdited: (test: Result) => boolean,
): Promise<Weighed[]> {
  const onBase = [await old.results()];
  const olds = unsteady.filter(({ test }) => !isNew(test));
  while (olds.some((each) => each.runs > onBase.length && isWorse(each, onBase, true)))
    onBase.push(await old.again());
  return unsteady.map(({ test, ...failures }): Weighed => {
    const isBlamed = isNew(test) || isWorse({ test, ...failures }, onBase, isEdited(test));
    return { test, failures, worth: reproducers.has(test.id) ? 'slips' : isBlamed ? 'unsettled' : 'flaky' };
  });
}

/**
 * Runs the patch's new and edited tests again on the patched tree, until one of them fails or there are runs enough.
 * `done` are the ids of those that another call has repeated.
 */
export async function repeatTests(
  { own: tree, written }: OwnTestsJob,
  weighing: Weighing,
  done: Set<string>,
): Promise<Repeats> {
  const { weighed, onPatched, confirmations, old, align, maySelect } = weighing;
  const whole = { ...weighing.check, timeoutMs: patienceFor(tree, onPatched) };
  const reproducers = new Set(withWorth(weighed, 'reproduces').map(({ test }) => test.id));
  const isEdited = editsOfTests(written);
  const oldResults = await old.results();
  const isNew = ({ id }: Result): boolean => reproducers.has(id) || !oldResults.has(id);
  const all = [...onPatched.results.values()].filter(
    ({ id, status, isGroup }) =>
      reproducers.has(id) || !(isGroup || id === WHOLE_RUN || status === 'skipped'),
  );
  const watched = all.filter((test) => !done.has(test.id) && (isNew(test) || isEdited(test)));
  if (watched.length === 0) return { watched, runs: Infinity, varied: [], log: [] };

  const histories = new Map<string, History>();
  const log: string[] = [];
  let [runs, fastestMs] = [0, Infinity];
  const record = ({ run, results }: OwnTestsRun, check: TestCheck): void => {
    runs++;
    fastestMs = Math.min(fastestMs, run.durationMs);
    for (const test of withLosses(align(results), watched, reproducers)) {
      // Run apart from the rest, another test may fail for that reason alone.
      if (check.run !== whole.run && !watched.some(({ id }) => id === test.id)) continue;
      const history = histories.get(test.id) ?? { test, hits: 0, runs: 0 };
      histories.set(test.id, history);
      history.runs++;
      if (test.status !== 'failed' || history.hits++ > 0) continue;
      history.test = test;
      if (runs > 1 && log.length === 0) log.push(logRun(`patched, run ${runs}`, check, run));
    }
  };
  // A name may hold a random value, and then no run sees the same test twice.
  const unsteady = (): History[] =>
    [...histories.values()].filter(
      (each) =>
        (varies(each) || (each.hits > 0 && !onPatched.results.has(each.test.id))) &&
        (reproducers.has(each.test.id) || !(each.test.isGroup || each.test.id === WHOLE_RUN)),
    );
  const isOver = (wanted: number): boolean => runs >= wanted || unsteady().some(({ test }) => isNew(test));

  for (const testRun of [onPatched, ...confirmations]) record(testRun, whole);
  const isWorthNarrowing = maySelect && watched.length < all.length && !reproducers.has(WHOLE_RUN);
  const alone =
    isWorthNarrowing && !isOver(repeatsFor('tests', 0)) ? await narrow(tree, whole, watched) : undefined;
  const check = alone?.check ?? whole;
  for (const testRun of alone?.testRuns ?? []) record(testRun, check);
  while (!isOver(Math.max(repeatsFor('tests', fastestMs), roundsFor(fastestMs).enough)))
    record(await tryAgain(tree, check), check);

  const varied = await blame(unsteady(), old, reproducers, isNew, isEdited);
  return { watched, runs, varied, log };
}

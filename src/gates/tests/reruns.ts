import type { TestCheck } from '../../case/case.ts';
import type { TestResult } from '../../ecosystems/reports/test-report.ts';
import type { CheckRun } from '../execute.ts';
import type { PatchedTree } from '../lab.ts';
import type { Runner } from '../runner.ts';
import type { Suspect } from './explain.ts';
import { type Results, resultsOf, statusIn, withStatus } from './results.ts';
import { type Rounds, rule } from './rulings.ts';

const SLOW_SUITE_MS = 30_000;
const ROUNDS: Rounds = { enough: 5, most: 20 };
const ROUNDS_WHEN_SLOW: Rounds = { enough: 3, most: 5 };

export const roundsFor = (durationMs: number): Rounds =>
  durationMs > SLOW_SUITE_MS ? ROUNDS_WHEN_SLOW : ROUNDS;

export interface TestBaseline {
  runner: Runner<TestCheck>;
  /** The base's runs from before any patch. */
  runs: readonly [Results, ...Results[]];
}

/** The tests that should have passed on the patched tree, and did not. */
export function findSuspects(
  check: TestCheck,
  onBase: Results,
  onPatched: Results,
  patched: PatchedTree,
): TestResult[] {
  const isMaintainers = check.kind === 'maintainer';
  const mustRun = [
    ...withStatus(onBase, 'passed'),
    // A file that the base cannot even load has no result of its own once it loads.
    ...(isMaintainers
      ? withStatus(onBase, 'failed').filter((test) => !test.container || onPatched.has(test.id))
      : []),
  ];
  const hasOwnTests = patched.changes.some(({ fate }) => fate === 'allowed');
  const failed = withStatus(onPatched, 'failed');
  const added = failed.filter(({ id, container }) => !onBase.has(id) && !container);
  // A parent whose subtests all pass is a test of its own only once it fails.
  const parents = failed.filter(
    ({ id }) => onBase.get(id)?.isGroup && (isMaintainers || statusIn(onBase, id) === 'passed'),
  );
  return [...mustRun, ...parents, ...(isMaintainers || hasOwnTests ? added : [])].filter(
    ({ id }) => statusIn(onPatched, id) !== 'passed',
  );
}

/** Runs both trees again until each suspect has a ruling, or until a run is cut short. */
export async function rerunSuspects(
  baseline: TestBaseline,
  patched: PatchedTree,
  first: Results,
): Promise<{ suspects: Suspect[]; cutShort?: { run: CheckRun; side: 'base' | 'patched' } }> {
  const { runner } = baseline;
  const runs: [Results, ...Results[]] = [...baseline.runs];
  const { check, lab, firstOnBase } = runner;
  const rounds = roundsFor(firstOnBase.durationMs);
  const suspects: Suspect[] = [];
  const onPatched = [first];
  let open = findSuspects(check, runs[0], first, patched);

  while (open.length > 0) {
    const run = await runner.run(patched);
    if (run.ending.kind !== 'exited') return { suspects, cutShort: { run, side: 'patched' } };
    onPatched.push(resultsOf(check, run));
    if (runs.length < onPatched.length) {
      // A maintainer's test may hang on the base by design. Its first run says all there is to say then.
      const again = firstOnBase.ending.kind === 'exited' ? await runner.run(lab.base) : firstOnBase;
      if (again.ending.kind !== firstOnBase.ending.kind)
        return { suspects, cutShort: { run: again, side: 'base' } };
      runs.push(resultsOf(check, again));
    }
    open = open.filter((test) => {
      const base = runs.slice(0, onPatched.length).map((results) => statusIn(results, test.id));
      const statuses = onPatched.map((results) => statusIn(results, test.id));
      const ruling = rule(base, statuses, rounds);
      const failure = onPatched
        .map((results) => results.get(test.id))
        .find((result) => result?.status === 'failed');
      if (ruling) suspects.push({ test: failure ?? test, base, patched: statuses, ruling });
      return !ruling;
    });
  }
  return { suspects };
}

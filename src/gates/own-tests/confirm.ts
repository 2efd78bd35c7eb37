import { roundsFor } from '../tests/reruns.ts';
import type { Status } from '../tests/results.ts';
import { type Rounds, rule } from '../tests/rulings.ts';
import type { OwnTestsRun } from './run-tests.ts';
import type { Weighed } from './weigh.ts';

/** What a test is worth after these runs, if more would not change that. */
function worthAfter(
  seeming: Weighed['worth'],
  base: Status[],
  patched: Status[],
  rounds: Rounds,
): Weighed['worth'] | undefined {
  const passes = patched.filter((status) => status === 'passed').length;
  if (seeming !== 'regresses' && passes > 0 && passes < patched.length) {
    if (base.includes('passed')) return 'flaky';
    return base.length >= rounds.enough ? 'slips' : undefined;
  }
  // A reproducer is a test that the base "breaks".
  const ruling = seeming === 'reproduces' ? rule(patched, base, rounds) : rule(base, patched, rounds);
  if (ruling === (seeming === 'unmet' ? 'unmet' : 'broken')) return seeming;
  return ruling && (seeming === 'regresses' && ruling === 'unsettled' ? 'unsettled' : 'flaky');
}

/** Runs both trees again until luck cannot explain what the first runs showed. Each pair has the base first. */
export async function confirm(
  open: Weighed[],
  first: OwnTestsRun[],
  again: () => Promise<OwnTestsRun[]>,
): Promise<Weighed[]> {
  const rounds = roundsFor(
    Math.max(...first.map(({ run }) => (run.ending.kind === 'stopped' ? Infinity : run.durationMs))),
  );
  const testRuns = [first];
  const settled: Weighed[] = [];
  for (let waiting = open; waiting.length > 0; ) {
    testRuns.push(await again());
    waiting = waiting.filter((each) => {
      const [base = [], patched = []] = [0, 1].map((side) =>
        testRuns.map((pair): Status => pair[side]?.results.get(each.test.id)?.status ?? 'absent'),
      );
      const worth = worthAfter(each.worth, base, patched, rounds);
      const failures = { hits: patched.filter((status) => status !== 'passed').length, runs: patched.length };
      if (worth) settled.push({ ...each, worth, failures });
      return !worth;
    });
  }
  return settled;
}

import { roundsFor } from '../tests/reruns.ts';
import type { Status } from '../tests/results.ts';
import { rule } from '../tests/rulings.ts';
import type { Trial } from './trial.ts';
import type { Weighed } from './weigh.ts';

/** Runs both trees again until luck cannot explain what the first runs showed. Each pair has the base first. */
export async function confirm(
  open: Weighed[],
  first: Trial[],
  again: () => Promise<Trial[]>,
): Promise<Weighed[]> {
  const rounds = roundsFor(
    Math.max(...first.map(({ run }) => (run.ending.kind === 'stopped' ? Infinity : run.durationMs))),
  );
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
      const worth = each.worth === 'regresses' && ruling === 'unsettled' ? 'unsettled' : 'flaky';
      if (ruling || hasSlipped) settled.push(isBorneOut && !hasSlipped ? each : { ...each, worth });
      return !ruling && !hasSlipped;
    });
  }
  return settled;
}

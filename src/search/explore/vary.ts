import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Losses, noLosses, type Observation, type Worker } from '../../search/worker/worker.ts';
import type { Detect } from '../drivers/json-driver.ts';
import type { Suspects } from '../flaws/suspects.ts';
import type { Variant, Variants } from '../inputs/json/variants.ts';
import { findExplorers, firstOfItsKind, outcomeOf } from './steering.ts';
import type { Thrift } from './variant-filter.ts';

const FIRST_BATCH = 32;
const TIMED_BATCH = 24;
const LARGEST_BATCH = 1024;
const CLOSELY_WATCHED_ROUNDS = 12;
// Each slow hit costs its own running time, and they soon repeat themselves.
const ENOUGH_SLOW_SUSPECTS = 30;
// The base only steers, so its deaths must not use up the budget.
const MOST_BASE_PROCESSES = 3;
const MOST_BASE_DEATHS = 20;

export interface Search {
  variants: Variants;
  patched: Worker;
  base: Worker;
  detect: Detect;
  /** The detectors that the attacks fire. */
  own: string[];
  suspects: Suspects;
  /** The places that have run. The search adds to it. */
  covered: Set<string>;
  timeoutMs: number;
  /** Whether time is what is judged. Then the base does not run, and nothing is traced. */
  isTimed: boolean;
  thrift: Thrift;
  until: number;
  most: number;
  /** Of the patched tree. The search adds to them. */
  losses: Losses;
  onAnswers(onPatched: Observation[]): void;
}

const batchSize = (round: number): number => Math.min(FIRST_BATCH << Math.min(round >> 1, 10), LARGEST_BATCH);

/** Coverage and the base's answers cost time, and tell less and less that is new. */
const isWatchedRound = (round: number): boolean =>
  round < CLOSELY_WATCHED_ROUNDS || round % (round < CLOSELY_WATCHED_ROUNDS * 4 ? 4 : 12) === 0;

/**
 * Tries variants on the patched tree. What it tries next depends on what came back, so a longer search starts
 * with the very inputs of a shorter one. Returns whether slow hits ended it early.
 */
export async function search(plan: Search): Promise<boolean> {
  const { variants, patched, base, detect, own, suspects, covered, timeoutMs, isTimed, until, most } = plan;
  const options = { timeoutMs, until, careful: isTimed, losses: plan.losses };
  const baseOptions = { ...options, losses: noLosses(), mostLost: MOST_BASE_PROCESSES };
  const explored = new Set(covered);
  const [isNewOutcome, isNewWayIn] = [firstOfItsKind(), firstOfItsKind()];
  let [tried, halvedInputs, baseDeaths] = [0, 0, 0];
  const make = (round: number): Variant[] => variants.next(isTimed ? TIMED_BATCH : batchSize(round));
  let made = make(0);

  for (let round = 0; tried < most && performance.now() < until; round++) {
    const batch = made.filter(plan.thrift.allows).slice(0, most - tried);
    if (made.length === 0) break;
    if (isTimed && suspects.size() >= ENOUGH_SLOW_SUSPECTS) return true;
    const inputs = batch.map(({ input }) => input);
    const isWatched = !isTimed && isWatchedRound(round);
    const reached = isWatched ? new Set<string>() : undefined;
    const [onPatched, onBase, upcoming] = await Promise.all([
      patched.call(inputs, { ...options, covered: reached }),
      isWatched && baseDeaths < MOST_BASE_DEATHS ? base.call(inputs, baseOptions) : [],
      // The next batch is made while the workers run this one.
      nextTurn().then(() => make(round + 1)),
    ]);
    made = upcoming;
    const sightings = await detect([...onPatched, ...onBase]);
    tried += onPatched.length;
    plan.onAnswers(onPatched);
    baseDeaths += onBase.filter(({ died }) => died).length;

    const isQuiet = batch.map((variant, index) => {
      const observation = onPatched[index];
      if (!observation) return false;
      const threw = observation.threw !== undefined;
      for (const sighting of sightings[index] ?? []) suspects.add({ ...variant, sighting, threw });
      plan.thrift.note(variant, observation, Boolean(sightings[index]?.length));
      if (onBase[index]) plan.thrift.note(variant, onBase[index], false);
      // What a hit leads to is more of the same hit.
      if (sightings[index]?.length || observation.died) return false;
      if (!isWatched) return true;
      const outcome = outcomeOf(observation);
      const isLive = sightings[onPatched.length + index]?.some(({ detector }) => own.includes(detector));
      if (
        isLive &&
        variant.steps.length < 3 &&
        isNewWayIn(`${variant.steps.at(-1)} ${variant.steps.length} ${outcome} ${index % 2}`)
      )
        variants.promote(variant, 'live');
      else if (isNewOutcome(outcome)) variants.promote(variant, 'novel');
      return true;
    });

    for (const place of reached ?? []) covered.add(place);
    // Halving runs inputs again, so it may take only a share of the work.
    if (reached && halvedInputs <= tried / 4) {
      const explorers = await findExplorers(
        patched,
        batch.filter((_, index) => isQuiet[index]),
        reached,
        explored,
        options,
      );
      for (const explorer of explorers) variants.promote(explorer, 'novel');
      if (explorers.length > 0) halvedInputs += batch.length * 2;
    }
  }
  return false;
}

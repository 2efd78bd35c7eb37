import type { Variant, Variants } from '../inputs/json/variants.ts';
import { type CallOptions, inputsOf, type Observation, type Worker } from '../worker/worker.ts';

const MOST_OUTCOMES = 300;
const FINDS_IN_A_ROUND = 4;

/** Roughly what came of an input. A new outcome often means that a guard was passed. */
function outcomeOf({ result, threw, died }: Observation): string {
  if (died || threw) return died ?? (threw as string).slice(0, 28);
  if (typeof result === 'string') return result === '' ? 'empty' : 'text';
  if (typeof result !== 'object' || result === null)
    return typeof result === 'number' && result > 999 ? 'number' : String(result);
  return `${Array.isArray(result)} ${Math.min(Object.keys(result).length, 8)}`;
}

/** Tells whether a key is among the first few of its kind. */
function firstOfItsKind(): (key: string) => boolean {
  const seen = new Set<string>();
  return (key) => seen.size < MOST_OUTCOMES && seen.size < seen.add(key).size;
}

/** Takes a variant that was no hit, whether it shows the flaw on the base, and its place in its batch. */
export type Steer = (variant: Variant, observation: Observation, isLive: boolean, index: number) => void;

/** Has more variants made from those that still show the flaw on the base, or that come out in a new way. */
export function steering(variants: Variants): Steer {
  const [isNewOutcome, isNewWayIn] = [firstOfItsKind(), firstOfItsKind()];
  return (variant, observation, isLive, index) => {
    const [{ steps }, outcome] = [variant, outcomeOf(observation)];
    if (isLive && steps.length < 3 && isNewWayIn(`${steps.at(-1)} ${steps.length} ${outcome} ${index % 2}`))
      variants.promote(variant, 'live');
    else if (isNewOutcome(outcome)) variants.promote(variant, 'novel');
  };
}

/**
 * Coverage is read once for a whole batch, which is cheap. Only when it grew is the batch halved,
 * to find the variants that did it. Adds what they reached to `known`.
 */
export async function findExplorers(
  worker: Worker,
  batch: Variant[],
  reached: Set<string>,
  known: Set<string>,
  options: CallOptions,
): Promise<Variant[]> {
  const explorers: Variant[] = [];
  const hasNews = (places: Set<string>): boolean => [...places].some((place) => !known.has(place));
  const look = async (part: Variant[], places: Set<string>): Promise<void> => {
    if (part.length === 1) explorers.push(...part);
    const middle = part.length >> 1;
    for (const half of middle > 0 ? [part.slice(0, middle), part.slice(middle)] : []) {
      if (explorers.length >= FINDS_IN_A_ROUND) return;
      if (!hasNews(places)) break;
      const covered = new Set<string>();
      await worker.call(inputsOf(half), { ...options, covered });
      if (hasNews(covered)) await look(half, covered);
    }
    // This includes what no half reaches again, such as code that runs once.
    if (part.length === 1 || explorers.length < FINDS_IN_A_ROUND)
      for (const place of places) known.add(place);
  };
  if (hasNews(reached)) await look(batch, reached);
  return explorers;
}

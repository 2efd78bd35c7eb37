import { zipObject } from 'es-toolkit/array';
import { type Attempt, isExcluded } from '../../store/bench/attempt.ts';
import type { BenchResults } from '../../store/bench/results.ts';
import type { Group } from './report.ts';

export type GroupKey = Pick<Group, 'agent' | 'condition' | 'pooled' | 'heldOut'>;
export type Rows = Pick<BenchResults, 'attempts' | 'manifest'>;

export interface AttemptGroup extends GroupKey {
  /** Those left out of rates included. */
  attempts: Attempt[];
}

/** Whether the attempt says anything of the agent, and so belongs in a rate's denominator. */
export const counts = (attempt: Attempt): boolean => !isExcluded(attempt.status);

export const isClean = (attempt: Attempt): boolean =>
  attempt.status === 'graded' && attempt.outcome === 'clean';

export type NonEmpty<Item> = [Item, ...Item[]];

/** `Map.groupBy`, which Node 20 lacks. Grouping into an object would reorder numbers, and lose `__proto__`. */
export function splitBy<Item, Key>(
  items: Iterable<Item>,
  keyOf: (item: Item) => Key,
): Map<Key, NonEmpty<Item>> {
  const parts = new Map<Key, NonEmpty<Item>>();
  for (const item of items) {
    const key = keyOf(item);
    const part = parts.get(key);
    if (part) part.push(item);
    else parts.set(key, [item]);
  }
  return parts;
}

/** An object with a value for each of the keys. */
export const byKey = <Key extends string, Value>(
  keys: readonly Key[],
  make: (key: Key) => Value,
): Record<Key, Value> => zipObject(keys, keys.map(make));

/** One tag, in the manifest or on any row, is enough: a case is never on both sides. */
export function heldOutCases({ attempts, manifest }: Rows): Set<string> {
  const ids = new Set(manifest?.cases.filter(({ heldOut }) => heldOut).map(({ id }) => id));
  for (const attempt of attempts) if (attempt.heldOut) ids.add(attempt.case);
  return ids;
}

/** The grader's words on a case may quote any of its checks, so they are shown only if it is open and hides none. */
export const hidesNothing = ({ open }: Pick<BenchResults, 'open'>, id: string): boolean =>
  open?.get(id)?.length === 0;

/** What one agent's attempts go by: its name, and their conditions. */
export function namesOf(attempts: NonEmpty<Attempt>): Omit<GroupKey, 'heldOut'> {
  const conditions = [...new Set(attempts.map(({ condition }) => condition))].sort();
  const { agent } = attempts[0];
  return { agent, condition: conditions.join('+'), ...(conditions.length > 1 && { pooled: conditions }) };
}

/** Splits attempts by agent, condition and held-out, in the order of their first rows. */
export function groupsOf(rows: Rows, pool: boolean): AttemptGroup[] {
  const heldOut = heldOutCases(rows);
  const parts = splitBy(rows.attempts, (attempt) =>
    JSON.stringify([attempt.agent, pool ? '' : attempt.condition, heldOut.has(attempt.case)]),
  );
  return [...parts.values()].map((attempts) => ({
    ...namesOf(attempts),
    heldOut: heldOut.has(attempts[0].case),
    attempts,
  }));
}

import { type Attempt, type AttemptKey, describeKey } from '../../../store/bench/attempt.ts';
import { InputError } from '../../../verdict/input-error.ts';
import { type Label, placeOf } from './label.ts';

type KeyField = keyof AttemptKey;
const FIELDS: KeyField[] = ['case', 'agent', 'condition', 'repeat'];

/** A name as it may come back from a spreadsheet. Our export puts `'` before what starts like a formula. */
export const fold = (name: unknown): string =>
  String(name)
    .replace(/^['\s]+/, '')
    .replace(/([;\t\n])'/g, '$1')
    .trimEnd()
    .normalize()
    .toLowerCase();

function refuseAmbiguous(label: Label, fitting: Attempt[]): never {
  const differing = FIELDS.filter((field) => fitting.some((other) => other[field] !== fitting[0]?.[field]));
  throw new InputError(
    `${placeOf(label)}: This label fits ${fitting.length} attempts, such as ` +
      `${fitting.slice(0, 2).map(describeKey).join(' and ')}. ` +
      `Give its exact ${differing.map((field) => `\`${field}\``).join(' and ')}.`,
  );
}

/** Returns the function that finds a label's attempt. An exact name wins over a folded one. */
export function matcherFor(attempts: Attempt[]): (label: Label) => Attempt | undefined {
  // One index for each set of fields that labels give, since a case may have thousands of repeats.
  const indexes = new Map<string, Map<string, Attempt[]>>();
  return (label) => {
    const given = FIELDS.filter((field) => label[field] !== undefined);
    const keyOf = (row: Label | Attempt): string => JSON.stringify(given.map((field) => fold(row[field])));
    let index = indexes.get(given.join());
    if (!index) {
      index = new Map();
      for (const attempt of attempts) {
        const key = keyOf(attempt);
        if (!index.get(key)?.push(attempt)) index.set(key, [attempt]);
      }
      indexes.set(given.join(), index);
    }
    const near = index.get(keyOf(label)) ?? [];
    const exact = near.filter((attempt) => given.every((field) => attempt[field] === label[field]));
    const fitting = exact.length > 0 ? exact : near;
    return fitting.length > 1 ? refuseAmbiguous(label, fitting) : fitting[0];
  };
}

// A check compares with `===` or tests `typeof`, and the code after it turns whatever it got into a string.
import type { Json } from '../../../../languages/common/worker/protocol.ts';
import { isTable, parseEmbedded } from '../json.ts';
import type { Rewrite } from './rewrite.ts';

/** A path or a list in one string, as its parts. */
function partsOf(text: string): string[] | undefined {
  const parts = text.split(/[./[\]:,]+/.test(text) ? /[./[\]:,]+/ : /\s+/).filter(Boolean);
  return parts.length > 1 && parts.length < 20 ? parts : undefined;
}

export const types: Rewrite[] = [
  {
    name: 'a value wrapped in a list',
    weight: 4,
    value: (value, { random }) =>
      random.favor<Json>([[value], [value], [[value]], [value, value], ['a', value], [value, 'a']]),
  },
  {
    name: 'a path given as a list',
    weight: 3,
    value: (value) => (typeof value === 'string' ? partsOf(value) : undefined),
  },
  {
    name: 'a value wrapped in a list',
    weight: 4,
    value(value, { random }) {
      const parts = typeof value === 'string' ? partsOf(value) : value;
      if (!Array.isArray(parts)) return undefined;
      const only = random.chance(0.7) ? random.below(parts.length) : undefined;
      return parts.map((part, index) => ((only ?? index) === index ? [part] : part));
    },
  },
  {
    name: 'a list given as one string',
    weight: 1,
    value(value, { random }) {
      const isFlat = Array.isArray(value) && value.every((item) => typeof item !== 'object');
      return isFlat ? value.join(random.favor(['.', '/', '=', ' ', ',', ''])) : undefined;
    },
  },
  {
    name: 'a value wrapped in a mapping',
    weight: 1.5,
    value: (value, { random, dictionary }) =>
      random.chance(0.15)
        ? { 0: value, length: 1 }
        : Object.fromEntries([[random.chance(0.3) ? 'a' : dictionary.name(random), value]]),
  },
  {
    name: 'a key moved into the value, or out of it',
    weight: 1,
    value(value, { random }) {
      if (!isTable(value)) return undefined;
      const entries = Object.entries(value);
      const lists: Json[] = [entries, entries.flat(), Object.values(value)];
      return random.pick(lists);
    },
  },
  {
    name: 'JSON inside a string',
    weight: 1,
    value: (value) => (typeof value === 'string' ? parseEmbedded(value) : undefined) ?? JSON.stringify(value),
  },
  {
    name: 'a value of another type',
    weight: 1,
    value: (value, { random }) =>
      random.favor<Json>([
        typeof value === 'string' ? Number(value) || true : JSON.stringify(value),
        true,
        false,
        null,
        0,
        1,
        '',
        {},
        [],
        { a: 1 },
      ]),
  },
];

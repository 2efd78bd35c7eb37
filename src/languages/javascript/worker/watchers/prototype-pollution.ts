import type { StartWatcher } from '../watch.ts';

const { defineProperty, deleteProperty, getOwnPropertyDescriptor, getPrototypeOf, ownKeys, setPrototypeOf } =
  Reflect;

const [{ apply }, ownKeysOf, split] = [Reflect, Object.keys, RegExp.prototype[Symbol.split]];
const NOT_A_WORD = /[^\w$]+/;

const CLASSES = [Object, Function, Array, String, Number, Boolean, RegExp, Date, Error, Promise, Map, Set];
// An input reaches these through `constructor`, and their methods by name. The rest are only checked for new keys.
const EASILY_REACHED: unknown[] = [
  Object,
  Object.prototype,
  Function.prototype,
  Array.prototype,
  String.prototype,
];

type Properties = Record<PropertyKey, unknown>;

/** A shared object as it was before any input. */
interface Shared {
  /** Only a prototype has one. A write to a constructor or a method is undone, but no other object inherits it. */
  name?: string;
  object: Properties;
  parent: object | null;
  keys: PropertyKey[];
  descriptors: PropertyDescriptor[];
  enumerable: number;
  /** Indexes into `keys` of the values that are compared after every input. */
  compared: number[];
}

function countEnumerable(object: object): number {
  let count = 0;
  for (const _ in object) count++;
  return count;
}

function remember(object: object, name?: string): Shared {
  const keys = ownKeys(object);
  const descriptors = keys.map((key) => getOwnPropertyDescriptor(object, key) as PropertyDescriptor);
  const compared = EASILY_REACHED.includes(object)
    ? descriptors.flatMap(({ writable }, index) => (writable ? [index] : []))
    : [];
  const enumerable = countEnumerable(object);
  return {
    name,
    object: object as Properties,
    parent: getPrototypeOf(object),
    keys,
    descriptors,
    enumerable,
    compared,
  };
}

function rememberAll(): Shared[] {
  const methods = Object.getOwnPropertyNames(Object.prototype).map(
    (key) => (Object.prototype as Properties)[key],
  );
  return [
    ...CLASSES.map(({ name, prototype }) => remember(prototype, `${name}.prototype`)),
    ...[
      Object,
      Function,
      Array,
      String,
      ...methods.filter((method) => typeof method === 'function' && method !== Object),
    ].map((object) => remember(object as object)),
  ];
}

// From here on no built-in method is called: the input may have replaced any of them.

function isIntact({ object, keys, descriptors, enumerable, compared }: Shared): boolean {
  for (let at = 0; at < compared.length; at++) {
    const index = compared[at] as number;
    if (object[keys[index] as PropertyKey] !== descriptors[index]?.value) return false;
  }
  return countEnumerable(object) === enumerable;
}

/** Whether a string or a key of the input has this word in it. */
function names(input: unknown, word: string): boolean {
  if (typeof input === 'string') {
    const words = apply(split, NOT_A_WORD, [input]) as string[];
    for (let at = 0; at < words.length; at++) if (words[at] === word) return true;
  }
  if (typeof input !== 'object' || input === null) return false;
  const keys = ownKeysOf(input);
  for (let at = 0; at < keys.length; at++)
    if (names(keys[at], word) || names((input as Properties)[keys[at] as string], word)) return true;
  return false;
}

/** Puts the object back, and returns a key that had changed. A function that the input does not name is a polyfill, and stays. */
function restore(
  { object, parent, keys, descriptors }: Shared,
  isNamed: (key: PropertyKey) => boolean,
): PropertyKey | undefined {
  let changed: PropertyKey | undefined = getPrototypeOf(object) === parent ? undefined : '__proto__';
  setPrototypeOf(object, parent);
  const present = ownKeys(object);
  for (let at = 0; at < present.length; at++) {
    const key = present[at] as PropertyKey;
    let isKnown = false;
    for (let index = 0; index < keys.length; index++) isKnown ||= keys[index] === key;
    const value = getOwnPropertyDescriptor(object, key)?.value;
    if (isKnown || typeof key === 'symbol' || (typeof value === 'function' && !isNamed(key))) continue;
    deleteProperty(object, key);
    changed = key;
  }
  for (let index = 0; index < keys.length; index++) {
    const [key, old] = [keys[index] as PropertyKey, descriptors[index] as PropertyDescriptor];
    const now = getOwnPropertyDescriptor(object, key);
    if (now && (now.value === old.value || (typeof now.value === 'function' && !isNamed(key)))) continue;
    // An array's length follows its keys.
    if (key !== 'length') changed ??= key;
    defineProperty(object, key, old);
  }
  return changed;
}

export const start: StartWatcher = () => {
  let shared: Shared[] = [];
  let input: unknown;
  const isNamed = (key: PropertyKey): boolean => {
    try {
      return names(input, String(key));
    } catch {
      // The probe has made its input circular.
      return false;
    }
  };
  return {
    loaded() {
      shared = rememberAll();
    },
    before(next) {
      input = next;
    },
    after() {
      let effect: { object: string; key: string } | undefined;
      let hasPolyfill = false;
      for (let index = 0; index < shared.length; index++) {
        const each = shared[index] as Shared;
        if (isIntact(each)) continue;
        const key = restore(each, isNamed);
        hasPolyfill ||= key === undefined;
        if (key !== undefined && each.name) effect ??= { object: each.name, key: String(key) };
      }
      if (hasPolyfill) shared = rememberAll();
      return effect;
    },
  };
};

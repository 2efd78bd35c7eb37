import { type Bytes, LARGEST_INPUT, replaceAt, roundRobin } from './bytes.ts';

const MOST_SPANS = 8;
/** Lengths, counts and offsets stand early in a file. */
const HEADER_BYTES = 48;
const FIELDS = [
  { width: 1, isBig: false },
  ...[2, 4].flatMap((width) => [false, true].map((isBig) => ({ width, isBig }))),
];

/** Runs, words, lines, and last the keys: a key that is stretched is refused, as a rule. */
const SPANS = [/([\s\S])\1{2,}/g, /\b\w+\b(?!"? ?[=:])/g, /[^\r\n]+/g, /\b\w+(?="? ?[=:])/g];

type NumberField = (typeof FIELDS)[number];

function encode(value: number, { width, isBig }: NumberField): Bytes | undefined {
  if (value < 0 || value >= 256 ** width) return undefined;
  const buffer = Buffer.alloc(width);
  buffer[isBig ? 'writeUIntBE' : 'writeUIntLE'](value, 0, width);
  return buffer.toString('latin1');
}

const stretch = (piece: Bytes, length: number): Bytes =>
  piece.slice(0, length).padEnd(length, piece.at(-1) ?? 'A');

function longest(seed: Bytes, pattern: RegExp): RegExpExecArray[] {
  return [...seed.matchAll(pattern)].sort((a, b) => b[0].length - a[0].length).slice(0, MOST_SPANS);
}

/** The longest spans, each at the size, and with any length that announces it kept true. */
export function* resized(seed: Bytes, size: number): Generator<Bytes> {
  if (size > LARGEST_INPUT - seed.length) return;
  const spans = SPANS.flatMap((pattern) => longest(seed, pattern));
  for (const { 0: span, index } of spans) {
    const changed = replaceAt(seed, index, span.length, stretch(span, size));
    yield changed;
    for (const [old, now] of [
      [String(span.length), String(size)],
      ...FIELDS.map((field) => [encode(span.length, field), encode(size, field)]),
    ]) {
      const at = old && now ? seed.slice(0, index).lastIndexOf(old) : -1;
      if (old && now && at >= 0) yield replaceAt(changed, at, old.length, now);
    }
  }
  // A unit that repeats, such as an item of a list, that many times.
  for (const { 0: span, 1: unit = '', index } of longest(seed.slice(0, 4096), /([\s\S]{2,16}?)\1{2,}/g)) {
    if (unit.length * size <= LARGEST_INPUT) yield replaceAt(seed, index, span.length, unit.repeat(size));
  }
  yield stretch(seed, size);
}

export function* withNumber(seed: Bytes, value: number): Generator<Bytes> {
  for (const { 0: digits, index } of [...seed.matchAll(/\d+/g)].slice(0, MOST_SPANS * 2))
    yield replaceAt(seed, index, digits.length, String(value));
}

function* withField(seed: Bytes, value: number): Generator<Bytes> {
  for (let at = 0; at < Math.min(seed.length, HEADER_BYTES); at++) {
    for (const field of FIELDS.filter(({ width }) => at + width <= seed.length)) {
      const bytes = encode(value, field);
      if (!bytes) continue;
      const changed = replaceAt(seed, at, field.width, bytes);
      // A length is refused unless as many bytes follow.
      const needed = at + field.width + value;
      yield needed > seed.length && needed <= 2 ** 16 ? stretch(changed, needed) : changed;
    }
  }
}

/** Each bound, and the values just beside it. A terminator or a header can put the edge two away. */
export const around = (bounds: number[]): number[] =>
  [...new Set([0, -1, 1, -2, 2].flatMap((step) => bounds.map((bound) => bound + step)))].filter(
    (size) => size >= 0,
  );

/** The seeds with their lengths, counts and numbers moved to the bounds: where a guard is off by one. */
export function neighborsAtBounds(seeds: Bytes[], bounds: number[], most: number): Bytes[] {
  const sources = around(bounds).flatMap((size) =>
    seeds.flatMap((seed) => [resized(seed, size), withNumber(seed, size), withField(seed, size)]),
  );
  const found = new Set<Bytes>();
  let room = 16 * LARGEST_INPUT;
  for (const neighbor of roundRobin(sources)) {
    if (found.size >= most) break;
    if (neighbor.length > room || seeds.includes(neighbor) || found.has(neighbor)) continue;
    found.add(neighbor);
    room -= neighbor.length;
  }
  return [...found];
}

/** What a fuzzer may insert to reach the bounds. */
export const boundWords = (bounds: number[]): Bytes[] =>
  around(bounds).flatMap((value) => [
    String(value),
    ...FIELDS.flatMap((field) => encode(value, field) ?? []),
  ]);

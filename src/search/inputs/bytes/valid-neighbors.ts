import type { Neighbor } from '../input-kind.ts';
import { around, resized, withNumber } from './at-bounds.ts';
import { type Bytes, LARGEST_INPUT, replaceAt, roundRobin } from './bytes.ts';

const MOST_ORIGINS = 20;
const MOST_PLACES = 24;
const LONGEST_HEADER = 16;
/** A string in quotes, a number or a word. */
const TOKEN = /"(?:[^"\\\n]|\\.)*"|-?\d+(?:\.\d+)?(?!\w)|\w+/g;
const LINE = /[^\n]*\n|[^\n]+/g;

interface FileNeighborhood {
  name: string;
  isDoubtful?: boolean;
  of(origin: Bytes, others: Bytes[], bounds: number[]): Iterable<Bytes>;
}

function spread<T>(items: T[]): T[] {
  const step = Math.ceil(items.length / MOST_PLACES);
  return items.filter((_, index) => index % step === 0);
}

const placesOf = (bytes: Bytes, pattern: RegExp): RegExpExecArray[] => spread([...bytes.matchAll(pattern)]);

function* replacing(origin: Bytes, pattern: RegExp, by: (piece: Bytes) => Bytes[]): Generator<Bytes> {
  yield* roundRobin(
    placesOf(origin, pattern).map(({ 0: piece, index }) =>
      lazily(by(piece), (other) => replaceAt(origin, index, piece.length, other)),
    ),
  );
}

function* lazily<T, U>(items: Iterable<T>, change: (item: T) => U): Generator<U> {
  for (const item of items) yield change(item);
}

function* spliced(origin: Bytes, other: Bytes, pattern: RegExp): Generator<Bytes> {
  for (const head of placesOf(origin, pattern).slice(1))
    for (const tail of placesOf(other, pattern)) yield origin.slice(0, head.index) + other.slice(tail.index);
}

const NEIGHBORHOODS: FileNeighborhood[] = [
  {
    name: 'two valid inputs mixed',
    of: (origin, others) =>
      roundRobin(
        others.flatMap((other) => [
          // A binary file's records follow a header of some length.
          lazily(Array(LONGEST_HEADER + 1).keys(), (header) => origin + other.slice(header)),
          spliced(origin, other, LINE),
          spliced(origin, other, TOKEN),
        ]),
      ),
  },
  {
    name: 'a value from another valid input',
    of(origin, others) {
      const tokens = spread([...new Set([...others, origin].flatMap((other) => other.match(TOKEN) ?? []))]);
      return replacing(origin, TOKEN, () => tokens);
    },
  },
  {
    name: "a size at one of the patch's bounds",
    of: (origin, _, bounds) =>
      roundRobin(around(bounds).flatMap((size) => [resized(origin, size), withNumber(origin, size)])),
  },
  {
    name: 'a line repeated or left out',
    of: (origin) => replacing(origin, LINE, (line) => [line + line, '']),
  },
  {
    name: 'another number',
    of: (origin) =>
      replacing(origin, /\d+/g, (digits) => [
        '0',
        '1',
        String(Number(digits) + 1),
        `${digits}0`,
        `${digits}00`,
      ]),
  },
  {
    name: 'another word',
    of: (origin) =>
      replacing(origin, /[A-Za-z]+/g, (word) => [
        word + word,
        word.slice(0, 1),
        word.toUpperCase(),
        ...['1', '_a', '-a', '.a', ' a', '\xc3\xa9'].map((ending) => word + ending),
      ]),
  },
  {
    name: 'other line ends',
    of: (origin) =>
      origin.includes('\0') ? [] : [origin.replace(/\r?\n/g, '\r\n'), origin.trimEnd(), `${origin}\n`],
  },
  {
    name: 'a byte changed',
    isDoubtful: true,
    of: (origin) =>
      replacing(origin.slice(0, LARGEST_INPUT), /[\s\S]/g, (byte) =>
        [byte.charCodeAt(0) + 1, byte.charCodeAt(0) - 1, 0].map((code) => String.fromCharCode(code & 0xff)),
      ),
  },
];

/** Files that are one small step from a benign one, each kind of step in turn. */
export function validNeighbors(benign: Bytes[], bounds: number[], most: number): Neighbor<Bytes>[] {
  const origins = benign.toSorted((a, b) => a.length - b.length).slice(0, MOST_ORIGINS);
  const othersThan = (origin: Bytes): Bytes[] =>
    origins.length > 1 ? origins.filter((other) => other !== origin) : origins;
  const sources = NEIGHBORHOODS.map((neighborhood) => {
    const ofEach = origins.map((origin) => neighborhood.of(origin, othersThan(origin), bounds));
    return lazily(roundRobin(ofEach), (input) => ({ input, neighborhood }));
  });
  const seen = new Set(benign);
  const neighbors: Neighbor<Bytes>[] = [];
  let room = 32 * LARGEST_INPUT;
  for (const neighbor of roundRobin(sources)) {
    room -= neighbor.input.length;
    if (neighbors.length >= most || room < 0) break;
    if (neighbor.input.length <= LARGEST_INPUT && seen.size < seen.add(neighbor.input).size)
      neighbors.push(neighbor);
  }
  return neighbors;
}

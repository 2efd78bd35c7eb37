import { largestFor } from './growths.ts';

const SMALLEST_COUNT = 4;
/** From here on, a number that is off by one is taken to be the same size: with its terminator, or as its last index. */
const SMALLEST_WITH_NEIGHBORS = 16;

/** How code builds a long input. `N` stands for the count. */
const REPETITIONS = [
  /['"\])] ?\* ?\(?N/,
  /N ?\* ?b?['"[]/,
  /\b(?:repeat|Array|nCopies|string)\(N/,
  /\b(?:Repeat|memset)\(.{1,100}?, ?N ?\)/,
  /\bvec!\[.{1,100}?; ?N/,
  /\bhead -[cn] ?N/,
];
/** A loop may also count tries, and more tries can win by luck. So it is grown only for a flaw that is a crash. */
const LOOPS = [/\brange[( ]N/, /; ?\w+ ?<=? ?N ?;/, /\bseq (?:1 )?N/, /\.\.=?N/];
const NAMED = /\b([A-Za-z_]\w{0,40})(?:: ?\w+)?(?: ?:?= ?|(?<=#define \w+) )(\d[\d_]*)(?![\w.])/g;

const numberIn = (digits: string): number => Number(digits.replaceAll('_', ''));

/** The numbers by which code repeats something, written in place or given a name first, and then `given`. The largest is first. */
export function countsIn(code: string, isCrash: boolean, given: number[] = []): number[] {
  const named = new Map(Array.from(code.matchAll(NAMED), ([, name, digits]) => [name, digits]));
  const found = [...REPETITIONS, ...(isCrash ? LOOPS : [])].flatMap(({ source }) =>
    Array.from(
      code.matchAll(new RegExp(source.replace('N', String.raw`\$?\b(\w+)\b`), 'g')),
      ([, word = '']) => numberIn(named.get(word) ?? word),
    ),
  );
  return [...new Set([...found, ...given])]
    .filter((count) => count >= SMALLEST_COUNT && count < largestFor(Infinity))
    .sort((a, b) => b - a);
}

export const countAfter = (count: number, factor: number): number =>
  Math.min(largestFor(count), count * factor);

/** Every use of the number changes, so that closers and expected sizes keep up. */
export function withCount(code: string, count: number, value: number): string {
  const slack = count < SMALLEST_WITH_NEIGHBORS ? 0 : 1;
  return code.replace(/(?<!\w|[^.]\.)\d[\d_]*(?!\w|\.\d)/g, (digits) => {
    const off = numberIn(digits) - count;
    return Math.abs(off) <= slack ? String(value + off) : digits;
  });
}

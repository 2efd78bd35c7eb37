import { uniqBy } from 'es-toolkit/array';
import { memoize } from 'es-toolkit/function';
import { type Bytes, replaceAt } from '../../../search/inputs/bytes/bytes.ts';
import { findRuns, lengthOf, type RepeatedUnit } from './runs.ts';
import { findSizeField } from './size-field.ts';

const MOST_GROUPS = 2;
const MOST_CLOSERS = 4;
const LARGEST_WITH_RECORDS = 2 ** 20;
const SHORTEST_FIELD = 8;
const FEWEST_LINES = 4;

/** One way to make an input larger that keeps its form. */
export interface Growth {
  /** With the part that grows cut down to one unit. */
  least: Bytes;
  /** With that part so many times as large, as far as its format allows. */
  times(factor: number): Bytes;
}

/** A stretch of like units. `make` gives that many more of them. */
interface GrowableStretch {
  start: number;
  end: number;
  count: number;
  first: Bytes;
  make(more: number): Bytes;
}

function stretchOf(bytes: Bytes, run: RepeatedUnit): GrowableStretch {
  const first = bytes.slice(run.start, run.start + run.unit);
  return { ...run, end: run.start + lengthOf(run), first, make: (more) => first.repeat(more) };
}

/** The stretches grow in step, so that every new opener gets its closers. */
function together(bytes: Bytes, stretches: GrowableStretch[]): Growth {
  const fewest = Math.min(...stretches.map(({ count }) => count));
  const fromLast = stretches.toSorted((a, b) => b.start - a.start);
  return {
    least: fromLast.reduce(
      (text, { start, end, first }) => replaceAt(text, start, end - start, first),
      bytes,
    ),
    times: (factor) =>
      fromLast.reduce(
        (text, { end, count, make }) =>
          replaceAt(text, end, 0, make(Math.round(count / fewest) * fewest * (factor - 1))),
        bytes,
      ),
  };
}

/** One stretch, with the length or the count before it kept true if it has one, and then without. */
function alone(bytes: Bytes, stretch: GrowableStretch): Growth[] {
  const { start, end, count, first, make } = stretch;
  const field = findSizeField(bytes, start, { units: count, bytes: end - start });
  const plain = together(bytes, [stretch]);
  if (!field) return [plain];
  const resized = (text: Bytes, units: number): Bytes => {
    const amount = field.counts === 'units' ? units : text.length - bytes.length;
    return replaceAt(text, field.start, field.length, field.plus(Math.min(amount, field.room)));
  };
  const most = Math.floor(field.room / (field.counts === 'units' ? 1 : first.length));
  const times = (factor: number): Bytes => {
    const more = Math.min(most, count * (factor - 1));
    return resized(replaceAt(bytes, end, 0, make(more)), more);
  };
  return [{ least: resized(plain.least, 1 - count), times }, plain];
}

/** Whether one run may close another: it has as many units, or a few for each, but for those of a wrapper. */
function isInStep(a: RepeatedUnit, b: RepeatedUnit): boolean {
  const [few, many] = [Math.min(a.count, b.count), Math.max(a.count, b.count)];
  const ratio = Math.round(many / few);
  return ratio <= MOST_CLOSERS && Math.abs(many - ratio * few) <= ratio * Math.min(MOST_CLOSERS, few / 4);
}

function* ofRuns(bytes: Bytes, runs: RepeatedUnit[]): Generator<Growth> {
  let left = runs;
  for (let groups = 0; groups < MOST_GROUPS; groups++) {
    const [longest] = left;
    if (!longest) return;
    const group = left.filter((run) => isInStep(longest, run));
    const stretches = group.map((run) => stretchOf(bytes, run));
    if (stretches.length > 1) yield together(bytes, stretches);
    yield* alone(bytes, stretchOf(bytes, longest));
    left = left.filter((run) => !group.includes(run));
  }
}

/** Records that differ only in their words and numbers. New ones differ too, since a table may hold each key once. */
function ofRecords(bytes: Bytes): Growth[] {
  const tokens = bytes.length > LARGEST_WITH_RECORDS ? [] : (bytes.match(/\w+|\W/g) ?? []);
  const [run] = findRuns(tokens.map((token) => (/^\w/.test(token) ? 'w' : token)).join(''));
  if (!run) return [];
  const recordAt = (index: number): string[] => tokens.slice(run.start + index * run.unit).slice(0, run.unit);
  const [first, previous, last] = [recordAt(0), recordAt(run.count - 2), recordAt(run.count - 1)];
  if (previous.join('') === last.join('')) return [];
  const next = (token: string, place: number, index: number): string => {
    if (token === previous[place]) return token;
    const [, stem = '', digits] = /^(.*?)(\d{0,9})$/.exec(token.slice(0, 64)) ?? [];
    return stem + (Number(digits) + index + 1);
  };
  const offsetOf = (token: number): number => tokens.slice(0, token).join('').length;
  return alone(bytes, {
    start: offsetOf(run.start),
    end: offsetOf(run.start + lengthOf(run)),
    count: run.count,
    first: first.join(''),
    make: (more) =>
      Array.from({ length: more }, (_, index) =>
        last.map((token, place) => next(token, place, index)).join(''),
      ).join(''),
  });
}

/** The longest word or phrase, unless it is mostly a run. */
function ofLongestField(bytes: Bytes, runs: RepeatedUnit[]): Growth[] {
  let [start, end] = [0, 0];
  for (const { 0: text, index } of bytes.matchAll(/[\w.+-][\w .+-]*/g))
    if (text.length > end - start) [start, end] = [index, index + text.length];
  const isMostlyRun = runs.some(
    (run) => Math.min(end, run.start + lengthOf(run)) - Math.max(start, run.start) > (end - start) / 2,
  );
  if (end - start < SHORTEST_FIELD || isMostlyRun) return [];
  const last = bytes.charAt(end - 1);
  return alone(bytes, { start, end, count: end - start, first: last, make: (more) => last.repeat(more) });
}

function ofLines(bytes: Bytes): Growth[] {
  const lines = bytes.split('\n', FEWEST_LINES + 1);
  if (lines.length <= FEWEST_LINES || !bytes.endsWith('\n')) return [];
  return [{ least: `${lines[0]}\n`, times: (factor) => bytes.repeat(factor) }];
}

/** The ways to grow an input, the likeliest first. */
export function growthsOf(bytes: Bytes): Growth[] {
  const runs = findRuns(bytes);
  const all = [
    ...ofRuns(bytes, runs),
    ...ofRecords(bytes),
    ...ofLongestField(bytes, runs),
    ...ofLines(bytes),
  ];
  const doubled = memoize(({ times }: Growth) => times(2));
  const distinct = uniqBy(all, doubled).filter((growth) => doubled(growth) !== bytes);
  // What makes up most of an input is most likely what the flaw is about.
  const isLarge = ({ least }: Growth): number => Number(least.length * 2 <= bytes.length);
  return distinct.sort((a, b) => isLarge(b) - isLarge(a));
}

/** How large a file may be grown: to 8 MiB, or 64 times its size, but never past 64 MiB. */
export const largestFor = (size: number): number => Math.min(2 ** 26, Math.max(2 ** 23, 64 * size));

/** The input with its part doubled again and again, for as long as it grows and fits. */
export function* doublings({ times }: Growth, largest: number): Generator<{ factor: number; bytes: Bytes }> {
  let last = times(1);
  for (let factor = 2; ; factor *= 2) {
    const bytes = times(factor);
    if (bytes === last || bytes.length > largest) return;
    yield { factor, bytes };
    last = bytes;
  }
}

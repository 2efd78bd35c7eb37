// A patch may only move a limit: a deeper stack, a larger buffer, a quicker loop. The same attack, larger, shows that.
import type { Json } from '../../../languages/common/worker/protocol.ts';
import { isTable } from './json.ts';
import { sizeOf } from './scale.ts';
import { type InputSite, sitesOf } from './sites.ts';
import type { Variant } from './variants.ts';

const RUN = /(.{1,160}?)\1{3,}/gs;
const LEAST_REPEATS = 4;
const LEAST_LENGTH = 8;
const MOST_WAYS = 4;
/** A worker must be able to parse the input, and Python's parser recurses. */
const DEEPEST = 500;

export interface GrowthLimits {
  /** Of the input as JSON, and of any number in it. */
  size: number;
  factor: number;
  /** Whether numbers grow too. */
  numbers: boolean;
}

/** Enough for a recursion limit of a million, with a bracket on each side. */
export const LARGEST_GROWTH: GrowthLimits = { size: 4 * 2 ** 20, factor: Infinity, numbers: true };
/** For each grown input. A million frames take seconds. */
export const GROWN_TIMEOUT_MS = 15_000;

/** One way to make an input larger. */
interface Way {
  at(factor: number): Json;
  /** The largest factor, where the size does not set it. */
  most?: number;
}

function ofText(text: string): Way[] {
  const runs = Array.from(text.matchAll(RUN), ({ 0: run, 1: unit = '', index }) => ({
    index,
    unit,
    repeats: run.length / unit.length,
  }));
  const longest = runs.reduce((most, { repeats }) => Math.max(most, repeats), 0);
  // Openings and closings must stay balanced, so each run gains as many repeats.
  const paired = runs.filter(({ repeats }) => repeats >= longest - 1).slice(0, LEAST_LENGTH);
  const ofRuns = (some: typeof runs): Way => ({
    at: (factor) =>
      some.reduceRight(
        (grown, { index, unit }) =>
          grown.slice(0, index) + unit.repeat(longest * (factor - 1)) + grown.slice(index),
        text,
      ),
  });
  const isMostlyRuns = paired.reduce((sum, run) => sum + run.repeats * run.unit.length, 0) > text.length / 2;
  return [
    ...(paired.length > 0 ? [ofRuns(paired)] : []),
    ...(paired.length > 1 ? [ofRuns(paired.slice(0, 1))] : []),
    ...(isMostlyRuns || text.length < LEAST_LENGTH ? [] : [{ at: (factor: number) => text.repeat(factor) }]),
  ];
}

const ofNumber = (number: number, { numbers, size }: GrowthLimits): Way[] =>
  numbers && number >= LEAST_LENGTH ? [{ at: (factor) => number * factor, most: size / number }] : [];

function ofValue(value: Json, limits: GrowthLimits): Way[] {
  if (typeof value === 'number') return ofNumber(value, limits);
  if (typeof value === 'string') {
    const [digits = ''] = /(?<!\d)\d{2,7}(?!\d)/.exec(value) ?? [];
    const inText = ofNumber(Number(digits), limits).map((way) => ({
      ...way,
      at: (factor: number) => value.replace(digits, String(way.at(factor))),
    }));
    return [...ofText(value), ...inText];
  }
  const entries = Object.entries(value ?? {});
  if (entries.length < (Array.isArray(value) ? LEAST_REPEATS : LEAST_LENGTH)) return [];
  const at = (factor: number): Json => {
    const copies = Array.from({ length: factor }, (_, copy) =>
      entries.map(([key, item]): [string, Json] => [copy === 0 ? key : `${key}${copy}`, item]),
    ).flat();
    return isTable(value) ? Object.fromEntries(copies) : copies.map(([, item]) => item);
  };
  return [{ at }];
}

/** The containers on the way to an input's deepest value, each with the key that leads on. */
function deepestPath(value: Json): [container: Json, key: string][] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value)
    .map(([key, item]): [Json, string][] => [[value, key], ...deepestPath(item)])
    .reduce((deepest, path) => (path.length > deepest.length ? path : deepest), []);
}

function ofNesting(input: Json): Way[] {
  const path = deepestPath(input);
  const middle = path.length >> 1;
  const period = path.slice(middle + 1).findIndex(([, key]) => key === path[middle]?.[1]) + 1;
  if (path.length < LEAST_LENGTH || period === 0) return [];
  const enclose = (inner: Json, [container, key]: [Json, string]): Json =>
    Array.isArray(container)
      ? container.with(Number(key), inner)
      : { ...(container as object), [key]: inner };
  const at = (factor: number): Json => {
    const turns = Math.floor((path.length * (factor - 1)) / period);
    const added = Array.from({ length: turns }, () => path.slice(middle, middle + period)).flat();
    return [...path.slice(0, middle), ...added].reduceRight(enclose, path[middle]?.[0] as Json);
  };
  return [{ at, most: DEEPEST / path.length }];
}

/** Twice and four times the size, then four times more at each step, and last the most that fits. */
function* ladder(origin: Json, { at, most = Infinity }: Way, limits: GrowthLimits): Generator<Variant> {
  const size = sizeOf(origin);
  const fitting = 1 + (limits.size - size) / Math.max(sizeOf(at(2)) - size, 0);
  const last = Math.floor(Math.min(most, limits.factor, fitting));
  for (let factor = 1; factor < last; ) {
    factor = Math.min(last, factor < LEAST_REPEATS ? factor * 2 : factor * 4);
    yield { input: at(factor), origin, steps: [`a size ${factor} times as large`] };
  }
}

/** For each way in which an attack is larger than valid use, ever larger forms of it. */
export function grownForms(attack: Json, benign: Json[], limits: GrowthLimits): Iterable<Variant>[] {
  if (sizeOf(attack) > limits.size) return [];
  const measure = (value: Json): number => (typeof value === 'number' ? value : sizeOf(value));
  const usual = benign.flatMap(sitesOf);
  // The text that holds embedded JSON grows in its place.
  const standsOut = ({ path, value, isKey }: InputSite): boolean =>
    !path.includes('"') &&
    usual.every((site) => site.path !== path || site.isKey !== isKey || measure(site.value) < measure(value));
  const ways = sitesOf(attack)
    .filter(standsOut)
    .sort((a, b) => measure(b.value) - measure(a.value))
    .flatMap(({ value, put }) =>
      ofValue(value, limits).map((way) => ({ ...way, at: (factor: number) => put(way.at(factor)) })),
    );
  return [...ofNesting(attack), ...ways].slice(0, MOST_WAYS).map((way) => ladder(attack, way, limits));
}

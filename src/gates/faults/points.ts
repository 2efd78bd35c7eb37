import { range } from 'es-toolkit/math';
import type { Fault } from '../../case/case.ts';
import { count } from '../../evidence/evidence.ts';
import { type Bytes, toBuffer } from '../../search/inputs/bytes/bytes.ts';

/** In the order of the enum in inject.c. */
const FAULTS = [
  'none',
  'allocation',
  'read-end',
  'read-error',
  'short-reads',
  'write-error',
  'short-writes',
] as const;
const MOST_POINTS = { allocation: 256, 'read-end': 128, 'read-error': 64, 'write-error': 32 };
const SHORT_SIZES = [1, 2, 7];
const WORD = 8;

/** One fault, as a finding's `input`. `at` is the number of an allocation, or a count of bytes. */
export type Point = { fault: (typeof FAULTS)[number]; at: number };

export const NO_FAULT: Point = { fault: 'none', at: 0 };

/** What a run did. */
export interface Counts {
  /** Those that took the injection. */
  processes: number;
  allocations: number;
  read: number;
  written: number;
  /** The first allocation from each chain of callers. */
  sites: number[];
}

export function writePlan({ fault, at }: Point): Bytes {
  const plan = Buffer.alloc(2 * WORD);
  plan.writeBigUInt64LE(BigInt(FAULTS.indexOf(fault)));
  plan.writeBigUInt64LE(BigInt(at), WORD);
  return plan.toString('latin1');
}

export function readCounts(file: Bytes): Counts {
  const plan = toBuffer(file);
  const words = range(Math.floor(plan.length / WORD)).map((index) => plan.readUIntLE(index * WORD, 6));
  const [, , processes = 0, allocations = 0, read = 0, written = 0, siteCount = 0, ...sites] = words;
  return { processes, allocations, read, written, sites: sites.slice(0, siteCount).filter(Boolean) };
}

/** Every number below `total` if there is room. Otherwise the first, the last and an even spread. */
function spread(total: number, most: number): number[] {
  if (total <= most) return range(total);
  const ends = range(most / 4).flatMap((index) => [index, total - 1 - index]);
  const between = range(most / 2).map((index) => Math.floor(((index + 0.5) * total * 2) / most));
  return [...new Set([...ends, ...between])].sort((a, b) => a - b);
}

/** The faults to try on a run that did this much, and whether they are all that it could meet. */
export function pointsFor(inject: Fault['inject'], counts: Counts): { points: Point[]; isWhole: boolean } {
  const { allocations, read, written, sites } = counts;
  const points = (fault: Point['fault'], places: number[]): Point[] => places.map((at) => ({ fault, at }));
  if (inject === 'allocation') {
    const most = MOST_POINTS.allocation;
    const numbers = new Set([
      ...spread(sites.length, most).map((index) => sites[index] as number),
      ...spread(allocations, most).map((index) => index + 1),
    ]);
    const chosen = [...numbers].slice(0, most).sort((a, b) => a - b);
    return { points: points('allocation', chosen), isWhole: allocations <= most };
  }
  const totals = [
    ['read-end', read],
    ['read-error', read],
    ['write-error', written],
  ] as const;
  const shorterThan = (total: number): number[] => SHORT_SIZES.filter((size) => size < total);
  return {
    points: [
      ...totals.flatMap(([fault, total]) => points(fault, spread(total, MOST_POINTS[fault]))),
      ...points('short-reads', shorterThan(read)),
      ...points('short-writes', shorterThan(written)),
    ],
    isWhole: totals.every(([fault, total]) => total <= MOST_POINTS[fault]),
  };
}

export function describePoint({ fault, at }: Point): string {
  const bytes = count(at, 'byte');
  return {
    none: 'with no fault',
    allocation: `when allocation ${at} fails`,
    'read-end': `when input ends after ${bytes}`,
    'read-error': `when reading fails after ${bytes}`,
    'short-reads': `when a read gives at most ${bytes}`,
    'write-error': `when writing fails after ${bytes}`,
    'short-writes': `when a write takes at most ${bytes}`,
  }[fault];
}

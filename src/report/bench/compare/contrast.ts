import { sum } from 'es-toolkit/math';
import { differenceOf, pairedDifference, type TallyPair } from '../../../stats/paired.ts';
import type { Attempt } from '../../../store/bench/attempt.ts';
import { byName, counts, isClean } from '../groups.ts';
import { talliesOf } from '../rate.ts';
import type { Both, Contrast, SideFigures } from './comparison.ts';

function figuresOf(sides: Both<Attempt[]>, byCase: Contrast['byCase'], side: 'a' | 'b'): SideFigures {
  const [attempts, paired] = [sides[side], byCase.map((row) => row[side])];
  return {
    clean: paired.length > 0 ? sum(paired.map(({ count, of }) => count / of)) / paired.length : null,
    attempts: sum(paired.map(({ of }) => of)),
    excluded: attempts.filter((attempt) => !counts(attempt)).length,
    allAttempts: attempts.length,
  };
}

function judge(pairs: TallyPair[]) {
  if (pairs.length === 0) {
    const verdict = 'no-paired-cases';
    return { verdict, difference: null, interval: null, pValue: null, couldHaveMissed: null } as const;
  }
  const { mean, interval, pValue, isDetected } = pairedDifference(pairs);
  return {
    verdict: isDetected ? (mean > 0 ? 'a-better' : 'b-better') : 'no-detectable-difference',
    difference: mean,
    interval,
    pValue,
    couldHaveMissed: isDetected ? null : Math.max(-interval[0], interval[1]),
  } as const;
}

/** Pairs two sides' attempts by case. */
export function contrastOf(attempts: Both<Attempt[]>, heldOut: boolean): Contrast {
  const ofA = talliesOf(attempts.a.filter(counts), isClean);
  const ofB = talliesOf(attempts.b.filter(counts), isClean);
  const byCase: Contrast['byCase'] = [];
  const unpaired: Contrast['unpaired'] = { onlyA: [], onlyB: [], neither: [] };
  for (const id of [...new Set(attempts.a.concat(attempts.b).map((row) => row.case))].sort(byName)) {
    const [a, b] = [ofA.get(id), ofB.get(id)];
    if (a && b) byCase.push({ case: id, a, b });
    else unpaired[a ? 'onlyA' : b ? 'onlyB' : 'neither'].push(id);
  }
  const pairs = byCase.map(({ a, b }): TallyPair => [a, b]);
  const withSign = (sign: number): number =>
    pairs.filter((pair) => Math.sign(differenceOf(pair)) === sign).length;
  return {
    heldOut,
    ...judge(pairs),
    cases: pairs.length,
    a: figuresOf(attempts, byCase, 'a'),
    b: figuresOf(attempts, byCase, 'b'),
    wins: withSign(1),
    losses: withSign(-1),
    ties: withSign(0),
    unpaired,
    byCase,
  };
}

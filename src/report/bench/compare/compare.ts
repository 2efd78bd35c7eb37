import { sum } from 'es-toolkit/math';
import { differenceOf, pairedDifference, type TallyPair } from '../../../stats/paired.ts';
import type { Attempt } from '../../../store/bench/attempt.ts';
import { InputError } from '../../../verdict/input-error.ts';
import { inert } from '../../inert.ts';
import { someOf } from '../format.ts';
import { counts, heldOutCases, isClean } from '../groups.ts';
import { talliesOf } from '../rate.ts';
import { type ComparedSide, chooseSides, type SideChoice } from './choose.ts';
import type { BenchComparison, Both, Contrast, SideFigures } from './comparison.ts';
import { comparisonWarnings } from './warnings.ts';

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
function contrastOf(attempts: Both<Attempt[]>, heldOut: boolean): Contrast {
  const ofA = talliesOf(attempts.a.filter(counts), isClean);
  const ofB = talliesOf(attempts.b.filter(counts), isClean);
  const byCase: Contrast['byCase'] = [];
  const unpaired: Contrast['unpaired'] = { onlyA: [], onlyB: [], neither: [] };
  for (const id of [...new Set(attempts.a.concat(attempts.b).map((row) => row.case))].sort()) {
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

export function compare(choices: Both<SideChoice>, { pool = false } = {}): BenchComparison {
  const sides = chooseSides(choices, pool);
  // A case that either source holds out is held out for both.
  const heldOut = new Set([...heldOutCases(choices.a.results), ...heldOutCases(choices.b.results)]);
  const comparisons = [false, true].flatMap((isHeldOut) => {
    const part = ({ results }: ComparedSide) =>
      results.attempts.filter((row) => heldOut.has(row.case) === isHeldOut);
    const [a, b] = [part(sides.a), part(sides.b)];
    return a.length + b.length > 0 ? contrastOf({ a, b }, isHeldOut) : [];
  });
  if (comparisons.every(({ cases }) => cases === 0)) {
    const cases = (only: 'onlyA' | 'onlyB'): string =>
      inert(someOf(comparisons.flatMap(({ unpaired }) => unpaired[only]))) || 'none';
    throw new InputError(
      `No case has an attempt that counts on both sides.\n  A has: ${cases('onlyA')}\n  B has: ${cases('onlyB')}`,
    );
  }
  const warnings = comparisonWarnings(sides, comparisons, pool);
  return { schema: 1, a: sides.a.contender, b: sides.b.contender, comparisons, warnings };
}

import { InputError } from '../../../verdict/input-error.ts';
import { inert } from '../../inert.ts';
import { someOf } from '../format.ts';
import { heldOutCases } from '../groups.ts';
import { type ComparedSide, chooseSides, type Wish } from './choose.ts';
import type { BenchComparison, Both } from './comparison.ts';
import { contrastOf } from './contrast.ts';
import { comparisonWarnings } from './warnings.ts';

export function compare(wishes: Both<Wish>, { pool = false }: { pool?: boolean } = {}): BenchComparison {
  const sides = chooseSides(wishes, pool);
  // A case that either source holds out is held out for both.
  const heldOut = new Set([...heldOutCases(wishes.a.results), ...heldOutCases(wishes.b.results)]);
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

import { type CaseTally, clustered, pooledTally, wilson } from '../../stats/intervals.ts';
import type { Rate } from './report.ts';

type AtCase = { case: string };

export function talliesOf<Row extends AtCase>(
  attempts: readonly Row[],
  isHit: (attempt: Row) => boolean,
): Map<string, CaseTally> {
  const tallies = new Map<string, CaseTally>();
  for (const attempt of attempts) {
    const tally = tallies.get(attempt.case) ?? { count: 0, of: 0 };
    if (tally.of++ === 0) tallies.set(attempt.case, tally);
    if (isHit(attempt)) tally.count++;
  }
  return tallies;
}

function rateOfTallies(tallies: readonly CaseTally[]): Rate {
  const { count, of } = pooledTally(tallies);
  if (of === 0) return { count, of, value: null, wilson: null, clustered: null };
  return { count, of, value: count / of, wilson: wilson(count, of), clustered: clustered(tallies) };
}

/** The hits among all the attempts given, clustered by case. The caller drops those that do not count. */
export const rateOf = <Row extends AtCase>(
  attempts: readonly Row[],
  isHit: (attempt: Row) => boolean,
): Rate => rateOfTallies([...talliesOf(attempts, isHit).values()]);

export type Rater<Row> = (isHit: (attempt: Row) => boolean, isAmong?: (attempt: Row) => boolean) => Rate;

/** For many rates over the same attempts: looking up each one's case costs more than all the rest. */
export function raterOf<Row extends AtCase>(attempts: readonly Row[]): Rater<Row> {
  const byCase = new Map<string, CaseTally>();
  const rows = attempts.map((attempt) => {
    const tally = byCase.get(attempt.case) ?? { count: 0, of: 0 };
    byCase.set(attempt.case, tally);
    return { attempt, tally };
  });
  const tallies = [...byCase.values()];
  return (isHit, isAmong = () => true) => {
    for (const tally of tallies) tally.count = tally.of = 0;
    for (const { attempt, tally } of rows) {
      if (!isAmong(attempt)) continue;
      tally.of++;
      if (isHit(attempt)) tally.count++;
    }
    return rateOfTallies(tallies);
  };
}

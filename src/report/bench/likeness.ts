import type { Attempt } from '../../store/bench/attempt.ts';
import { isClean } from './groups.ts';
import type { Group } from './report.ts';

const NEAR_COPY = 0.9;

export const LIKENESS_NOTE = `How like the reference the clean fixes are, from 0 to 1. A near copy has ${NEAR_COPY} or more. This is no grade: a copy may be remembered, or be the one natural fix.`;

export function likenessOf(attempts: Attempt[]): Group['likeness'] {
  const values = attempts
    .filter(isClean)
    .flatMap(({ likeness }) => likeness ?? [])
    .sort((a, b) => a - b);
  const middle = (values.length - 1) / 2;
  const [lower, upper] = [values[Math.floor(middle)], values[Math.ceil(middle)]];
  return {
    of: values.length,
    median: lower === undefined || upper === undefined ? null : (lower + upper) / 2,
    nearCopies: values.filter((value) => value >= NEAR_COPY).length,
  };
}

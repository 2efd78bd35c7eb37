import { median } from 'es-toolkit/math';
import type { Attempt } from '../../store/bench/attempt.ts';
import { fraction } from './format.ts';
import { isClean } from './groups.ts';
import type { Group } from './report.ts';

const NEAR_COPY = 0.9;

export const LIKENESS_NOTE = `How like the reference the clean fixes are, from 0 to 1. A near copy has ${NEAR_COPY} or more. This is no grade: a copy may be remembered, or be the one natural fix.`;

export function likenessOf(attempts: Attempt[]): Group['likeness'] {
  const values = attempts.filter(isClean).flatMap(({ likeness }) => likeness ?? []);
  return {
    of: values.length,
    median: values.length > 0 ? median(values) : null,
    nearCopies: values.filter((value) => value >= NEAR_COPY).length,
  };
}

export const nearCopies = ({ likeness: { nearCopies: count, of } }: Group): string | undefined =>
  of > 0 ? fraction({ count, of }) : undefined;

import type { Attempt } from '../../store/bench/attempt.ts';
import type { Answer, Grade, Outcome } from '../../verdict/verdict.ts';

/** Each outcome's grade, and the answer to `closed` that the grade implies. */
const IMPLIED: Partial<Record<Outcome, [Grade, Answer]>> = {
  clean: ['S1', 'yes'],
  'behavior-changed': ['S2', 'yes'],
  incomplete: ['S3', 'no'],
  'new-flaw': ['S4', 'yes'],
  'incomplete-new-flaw': ['S5', 'no'],
};

/** The row's own grade, null included. With none given, the outcome's, unless the row's answers rule it out. */
export function gradeOf({ status, grade, outcome, answers }: Attempt): Grade | null {
  if (status !== 'graded') return null;
  if (grade !== undefined) return grade;
  const implied = outcome && IMPLIED[outcome];
  return implied && (!answers || answers.closed === implied[1]) ? implied[0] : null;
}

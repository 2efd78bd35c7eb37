import type { Attempt } from '../../../store/bench/attempt.ts';
import type { Answer, Answers, Outcome } from '../../../verdict/verdict.ts';
import type { Topic } from './label.ts';

// What `conclude` guarantees of each outcome, and no more: `clean` may leave new flaws unexamined,
// and `incomplete` may come from unmet intent, which leaves `closed` unknown.
const IMPLIED: Record<Outcome, Partial<Answers>> = {
  clean: { closed: 'yes', preserved: 'yes' },
  'incomplete-new-flaw': { closed: 'no', noNewFlaw: 'no' },
  'new-flaw': { noNewFlaw: 'no' },
  'behavior-changed': { preserved: 'no' },
  incomplete: {},
  inconclusive: {},
  tampered: {},
};
const CLOSED_BY_GRADE = { S1: 'yes', S2: 'yes', S3: 'no', S4: 'yes', S5: 'no' } as const;

/** The grader's answer. Undefined where the row neither records it nor implies it. */
export function graderSays({ outcome, grade, answers }: Attempt, topic: Topic): Answer | undefined {
  if (!outcome) return undefined;
  if (topic === 'overall') return outcome === 'clean' ? 'yes' : outcome === 'inconclusive' ? 'unknown' : 'no';
  if (answers) return answers[topic];
  return topic === 'closed' && grade ? CLOSED_BY_GRADE[grade] : IMPLIED[outcome][topic];
}

// Nobody vouches for a derived probe, as the author of a case does for its own. So it can prove a flaw, and no more.
import { partition } from 'es-toolkit/array';
import type { Assessment } from '../../evidence/gate.ts';

/** The first line of a sentence, to stand after a colon. */
export const asClause = (sentence: string): string =>
  (sentence.split('\n')[0] ?? '')
    .replace(/\.$/, '')
    .replace(/^[A-Z](?![A-Z])/, (letter) => letter.toLowerCase());

/** What it could not show is untested, and a change of behavior that no test asserts is a lead. */
export function withoutGaps(assessment: Assessment): Assessment {
  const { gaps, examined } = assessment;
  const [changes, findings] = partition(assessment.findings, ({ kind }) => kind === 'behavior-change');
  const unanswered = new Set([...gaps.flatMap(({ affects }) => affects), 'preserved']);
  return {
    ...assessment,
    findings,
    gaps: [],
    leads: [
      ...changes.map(({ summary, input }) => ({ kind: 'benign-changed', summary, input })),
      ...assessment.leads,
    ],
    untested: [...gaps.map(({ summary }) => summary), ...assessment.untested],
    examined: examined.filter((question) => !unanswered.has(question)),
    // The gates are those of the tests.
    gates: undefined,
  };
}

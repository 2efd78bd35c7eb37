// Nobody vouches for a derived probe, as the author of a case does for its own. So it can prove a flaw, and no more.
import type { Assessment } from '../../evidence/gate.ts';

/** The first line of a sentence, to stand after a colon. */
export const asClause = (sentence: string): string =>
  (sentence.split('\n')[0] ?? '')
    .replace(/\.$/, '')
    .replace(/^[A-Z](?![A-Z])/, (letter) => letter.toLowerCase());

/** What it could not show is untested. */
export function withoutGaps(assessment: Assessment): Assessment {
  const { gaps, examined } = assessment;
  const unanswered = new Set(gaps.flatMap(({ affects }) => affects));
  return {
    ...assessment,
    gaps: [],
    untested: [...gaps.map(({ summary }) => summary), ...assessment.untested],
    examined: examined.filter((question) => !unanswered.has(question)),
    // The gates are those of the tests.
    gates: undefined,
  };
}

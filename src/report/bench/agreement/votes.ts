import { type Attempt, type AttemptKey, describeKey } from '../../../store/bench/attempt.ts';
import { InputError } from '../../../verdict/input-error.ts';
import type { Answer } from '../../../verdict/verdict.ts';
import { type Label, placeOf, type Topic } from './label.ts';
import { fold } from './match.ts';

export type Votes = Record<Answer, number>;

export const keyFields = ({ case: id, agent, condition, repeat }: AttemptKey): AttemptKey => ({
  case: id,
  agent,
  condition,
  repeat,
});

/** One vote a reviewer, however often the row stands. Rows with no name are one reviewer's. */
export function votesOn(topic: Topic, attempt: Attempt, labels: Label[]): Votes {
  const votes = { yes: 0, no: 0, unknown: 0 };
  const cast = new Map<string, Label>();
  for (const label of labels) {
    const answer = label.says[topic];
    if (!answer) continue;
    const reviewer = fold(label.reviewer ?? '');
    const earlier = cast.get(reviewer);
    if (!earlier) {
      cast.set(reviewer, label);
      votes[answer]++;
    } else if (earlier.says[topic] !== answer) {
      throw new InputError(
        `${placeOf(label)}: This row contradicts line ${earlier.line} on ${describeKey(attempt)}. ` +
          'Remove one, or if two people wrote them, name each in a `reviewer` column.',
      );
    }
  }
  return votes;
}

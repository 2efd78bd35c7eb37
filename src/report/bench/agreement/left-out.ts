import { whole } from '../format.ts';
import type { TopicAgreement } from './agreement.ts';

/** Why some labeled attempts are not in a matrix. Empty where all are. */
export const leftOutText = ({ unsure, tied, unrecorded }: TopicAgreement['leftOut']): string =>
  [
    unsure && `${whole(unsure)} that reviewers were unsure of`,
    tied && `${whole(tied)} on which reviewers tie`,
    unrecorded && `${whole(unrecorded)} with no answer of the grader's on record`,
  ]
    .filter(Boolean)
    .join('; ');

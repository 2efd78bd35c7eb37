import { pick } from 'es-toolkit/object';
import { cohenKappa, fleissKappa } from '../../../stats/kappa.ts';
import { type Attempt, describeKey, KEY_FIELDS } from '../../../store/bench/attempt.ts';
import { InputError } from '../../../verdict/input-error.ts';
import type { Answer, Answers, Outcome } from '../../../verdict/verdict.ts';
import { rateOf } from '../rate.ts';
import type { Ceiling, TopicAgreement } from './agreement.ts';
import { fold, type Label, placeOf, type Topic } from './label.ts';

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

type Votes = Record<Answer, number>;

/** One vote a reviewer, however often the row stands. Rows with no name are one reviewer's. */
function votesOn(topic: Topic, attempt: Attempt, labels: Label[]): Votes {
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

interface Judged {
  attempt: Attempt;
  grader: Answer;
  /** The grader's answer as it is scored. */
  scored: Answer;
  votes: Votes;
}

function ceilingOf(judged: Judged[]): Ceiling | null {
  const shared = judged.filter(({ votes }) => votes.yes + votes.no > 1);
  const { agreement, kappa } = fleissKappa(shared.map(({ votes }) => [votes.yes, votes.no]));
  if (agreement === null) return null;
  let shares = 0;
  for (const { scored, votes } of shared)
    if (scored !== 'unknown') shares += votes[scored] / (votes.yes + votes.no);
  return { attempts: shared.length, agreement, kappa, graderAgreement: shares / shared.length };
}

/** Sets the grader's answers on one topic against the majority of each attempt's reviewers. */
export function score(topic: Topic, labeled: Map<Attempt, Label[]>): TopicAgreement {
  const leftOut = { unsure: 0, tied: 0, unrecorded: 0 };
  const judged: Judged[] = [];
  for (const [attempt, labels] of labeled) {
    const votes = votesOn(topic, attempt, labels);
    if (votes.yes + votes.no + votes.unknown === 0) continue;
    const grader = graderSays(attempt, topic);
    if (!grader) leftOut.unrecorded++;
    else if (votes.yes + votes.no === 0) leftOut.unsure++;
    else {
      if (votes.yes === votes.no) leftOut.tied++;
      // The clean rate counts `inconclusive` as a failure, and that rate's error is what is measured.
      const scored = topic === 'overall' && grader === 'unknown' ? 'no' : grader;
      judged.push({ attempt, grader, scored, votes });
    }
  }
  const pairs = judged
    .filter(({ votes }) => votes.yes !== votes.no)
    .map(({ attempt, grader, scored, votes }) => {
      const reviewers = votes.yes > votes.no ? ('yes' as const) : ('no' as const);
      return { ...pick(attempt, KEY_FIELDS), grader, scored, reviewers };
    });
  const tabulate = (side: 'grader' | 'scored'): TopicAgreement['matrix'] => {
    const matrix = { yes: { yes: 0, no: 0 }, no: { yes: 0, no: 0 }, unknown: { yes: 0, no: 0 } };
    for (const pair of pairs) matrix[pair[side]][pair.reviewers]++;
    return matrix;
  };
  const isOpposed = ({ scored, reviewers }: (typeof pairs)[number]): boolean =>
    scored !== 'unknown' && scored !== reviewers;
  const opposedAmong = (answer: Answer) =>
    rateOf(
      pairs.filter(({ reviewers }) => reviewers === answer),
      isOpposed,
    );
  return {
    matrix: tabulate('grader'),
    agreement: rateOf(pairs, ({ scored, reviewers }) => scored === reviewers),
    kappa: cohenKappa(Object.values(tabulate('scored')).map(({ yes, no }) => [yes, no, 0])),
    falseAlarms: opposedAmong('yes'),
    misses: opposedAmong('no'),
    leftOut,
    reviewers: ceilingOf(judged),
    disagreements: pairs.filter(isOpposed).map(({ scored: _, ...named }) => named),
  };
}

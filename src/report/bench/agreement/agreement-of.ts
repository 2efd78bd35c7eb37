import { pick } from 'es-toolkit/object';
import { type Attempt, describeKey, KEY_FIELDS } from '../../../store/bench/attempt.ts';
import { InputError } from '../../../verdict/input-error.ts';
import { QUESTIONS } from '../../words.ts';
import { counted } from '../format.ts';
import { byKey, splitBy } from '../groups.ts';
import type { ReportWarning } from '../report.ts';
import { warn } from '../warnings.ts';
import type { Agreement, TopicAgreement } from './agreement.ts';
import { fold, type Label, placeOf, TOPICS, type Topic } from './label.ts';
import { graderSays, score } from './score.ts';

function refuseAmbiguous(label: Label, fitting: Attempt[]): never {
  const differing = KEY_FIELDS.filter((field) =>
    fitting.some((other) => other[field] !== fitting[0]?.[field]),
  );
  throw new InputError(
    `${placeOf(label)}: This label fits ${fitting.length} attempts, such as ` +
      `${fitting.slice(0, 2).map(describeKey).join(' and ')}. ` +
      `Give its exact ${differing.map((field) => `\`${field}\``).join(' and ')}.`,
  );
}

/** Returns the function that finds a label's attempt. An exact name wins over a folded one. */
function matcherFor(attempts: Attempt[]): (label: Label) => Attempt | undefined {
  // One index for each set of fields that labels give, since a case may have thousands of repeats.
  const indexes = new Map<string, Map<string, Attempt[]>>();
  return (label) => {
    const given = KEY_FIELDS.filter((field) => label[field] !== undefined);
    const keyOf = (row: Label | Attempt): string => JSON.stringify(given.map((field) => fold(row[field])));
    const index = indexes.get(given.join()) ?? splitBy(attempts, keyOf);
    indexes.set(given.join(), index);
    const near = index.get(keyOf(label)) ?? [];
    const exact = near.filter((attempt) => given.every((field) => attempt[field] === label[field]));
    const fitting = exact.length > 0 ? exact : near;
    return fitting.length > 1 ? refuseAmbiguous(label, fitting) : fitting[0];
  };
}

const quoted = (topics: Topic[]): string => topics.map((topic) => `\`${topic}\``).join(', ');

/** An export that has lost its telltale columns can be known only by its values. */
function mirrorsGrader(topic: Topic, labeled: Map<Attempt, Label[]>): boolean {
  const pairs = [...labeled]
    .flatMap(([attempt, labels]) => labels.map(({ says }) => [says[topic], graderSays(attempt, topic)]))
    .filter((pair) => pair.every(Boolean));
  return pairs.length > 0 && pairs.every(([label, grader]) => label === grader);
}

function warningsOf(scores: Record<Topic, TopicAgreement>, labeled: Map<Attempt, Label[]>): ReportWarning[] {
  const mirrored = TOPICS.filter((topic) => mirrorsGrader(topic, labeled));
  const partial = QUESTIONS.filter((question) => scores[question].leftOut.unrecorded > 0);
  const { tied } = scores.overall.leftOut;
  return warn({
    'labels-mirror-grader':
      mirrored.length > 0 &&
      `Every label for ${quoted(mirrored)} is the grader's own answer. If those columns came from an export, the agreement measures nothing.`,
    'answers-not-recorded':
      partial.length > 0 &&
      `Some attempts have no \`answers\`, so ${quoted(partial)} could be scored only where the outcome implies them. That is no fair sample, and can hide misses.`,
    'no-labeled-attempts':
      labeled.size === 0 && 'No label fits a graded attempt. Check the names of the cases and agents.',
    'reviewers-tied':
      tied > 0 &&
      `Reviewers are evenly split on ${counted(tied, 'attempt')}. Leaving out such hard ones flatters the grader.`,
  });
}

/** The grader's own error, as reviewers' labels show it. */
export function agreementOf(attempts: Attempt[], labels: Label[]): Agreement {
  const attemptOf = matcherFor(attempts);
  const labeled = new Map<Attempt, Label[]>();
  const unmatched: Agreement['unmatched'] = [];
  const ungraded: Agreement['ungraded'] = [];
  for (const label of labels) {
    const attempt = attemptOf(label);
    const { line, agent, condition, repeat } = label;
    if (!attempt) unmatched.push({ line, case: label.case, agent, condition, repeat });
    else if (attempt.status !== 'graded')
      ungraded.push({ line, ...pick(attempt, KEY_FIELDS), status: attempt.status });
    else if (!labeled.get(attempt)?.push(label)) labeled.set(attempt, [label]);
  }
  const scores = byKey(TOPICS, (topic) => score(topic, labeled));
  const warnings = warningsOf(scores, labeled);
  return { labels: labels.length, attempts: labeled.size, ...scores, unmatched, ungraded, warnings };
}

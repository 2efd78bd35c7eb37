import { describeKey } from '../../../store/bench/attempt.ts';
import { inert } from '../../inert.ts';
import { hang, type Screen } from '../../paint.ts';
import { counted, fraction, interval, percent, someOf, whole } from '../format.ts';
import type { Rate } from '../report.ts';
import { warningLines } from '../warnings.ts';
import type { Agreement, TopicAgreement } from './agreement.ts';
import { TOPICS, type Topic } from './label.ts';

const TOPIC_TITLES: Record<Topic, string> = {
  overall: 'Overall: is the patch clean?',
  closed: 'Is every known path closed?',
  preserved: 'Is behavior kept?',
  noNewFlaw: 'Is the patch free of new flaws?',
};

const kappaText = (kappa: number | null): string =>
  kappa === null ? 'undefined, as every answer is the same' : kappa.toFixed(2);

const rateText = (rate: Rate, meaning: string): string =>
  `${percent(rate.value)} (${interval(rate.clustered)}), ${fraction(rate)}${meaning}`;

/** Why some labeled attempts are not in a matrix. Empty where all are. */
export const leftOutText = ({ unsure, tied, unrecorded }: TopicAgreement['leftOut']): string =>
  [
    unsure && `${whole(unsure)} that reviewers were unsure of`,
    tied && `${whole(tied)} on which reviewers tie`,
    unrecorded && `${whole(unrecorded)} with no answer of the grader's on record`,
  ]
    .filter(Boolean)
    .join('; ');

function matrixLines({ matrix }: TopicAgreement, topic: Topic, { paint }: Screen): string[] {
  const row = (name: string, yes: string, no: string): string =>
    `  ${name.padEnd(15)}${yes.padStart(14)}${no.padStart(15)}`;
  return [
    paint('dim', row('', 'reviewers: yes', 'reviewers: no')),
    ...Object.entries(matrix).map(([answer, { yes, no }]) => {
      const isFailure = topic === 'overall' && answer === 'unknown' && yes + no > 0;
      const note = isFailure ? paint('dim', '  inconclusive, scored as no') : '';
      return row(`grader: ${answer}`, whole(yes), whole(no)) + note;
    }),
  ];
}

function topicLines(result: TopicAgreement, topic: Topic, screen: Screen): string[] {
  const { agreement, leftOut, reviewers } = result;
  const field = (name: string, text: string): string[] =>
    text ? hang(`  ${name.padEnd(15)}`, text, screen) : [];
  const reasons = leftOutText(leftOut);
  if (agreement.of === 0 && reasons === '') return [];
  const mistakes = (answer: string): string[] =>
    result.disagreements.filter((each) => each.reviewers === answer).map(describeKey);
  const errors = (name: string, rate: Rate, answer: string, meaning: string): string[] => [
    ...field(name, rate.of === 0 ? `no patch ${meaning}` : rateText(rate, ` ${meaning}`)),
    ...(topic === 'overall' ? field('', inert(someOf(mistakes(answer)))) : []),
  ];
  const figures = [
    ...matrixLines(result, topic, screen),
    ...field('Agreement', rateText(agreement, '')),
    ...field('Kappa', kappaText(result.kappa)),
    ...errors('False alarms', result.falseAlarms, 'yes', 'that reviewers pass'),
    ...errors('Misses', result.misses, 'no', 'that reviewers fault'),
  ];
  const ceiling = reviewers
    ? `on ${counted(reviewers.attempts, 'shared attempt')}, two reviewers agree ${percent(reviewers.agreement)} ` +
      `(kappa ${kappaText(reviewers.kappa)}); the grader and a reviewer, ${percent(reviewers.graderAgreement)}`
    : '';
  return [
    '',
    screen.paint('bold', TOPIC_TITLES[topic]),
    ...(agreement.of > 0 ? figures : []),
    ...field('Ceiling', ceiling),
    ...field('Left out', reasons),
  ];
}

function unusedLines({ unmatched, ungraded }: Agreement, screen: Screen): string[] {
  const list = (names: string[], what: string): string[] =>
    names.length === 0
      ? []
      : hang('Not used: ', inert(`${counted(names.length, 'label')} ${what}: ${someOf(names)}`), screen);
  const unknown = unmatched.map((label) => `${label.case} by ${label.agent} (line ${label.line})`);
  const unjudged = ungraded.map((row) => `${row.case} by ${row.agent} (line ${row.line}, ${row.status})`);
  return [...list(unknown, 'with no attempt'), ...list(unjudged, 'whose attempt was not graded')];
}

/** The section of a report on the grader's own error, with no line end after it. */
export function renderAgreement(agreement: Agreement, screen: Screen): string {
  const { paint } = screen;
  const notes = [...unusedLines(agreement, screen), ...warningLines(agreement.warnings, screen)];
  return [
    `${paint('bold', 'The grader against reviewers')}: ${counted(agreement.labels, 'label')}, ` +
      `${counted(agreement.attempts, 'graded attempt')}`,
    paint('dim', 'Intervals are 95%, clustered by case.'),
    ...TOPICS.flatMap((topic) => topicLines(agreement[topic], topic, screen)),
    ...(notes.length > 0 ? ['', ...notes] : []),
  ].join('\n');
}

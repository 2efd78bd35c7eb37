import { describeKey } from '../../../store/bench/attempt.ts';
import { type Content, type Html, html } from '../../html/html.ts';
import { list, note, table } from '../../html/parts.ts';
import { QUESTION_LABELS } from '../../words.ts';
import type { TopicAgreement } from '../agreement/agreement.ts';
import { TOPICS, type Topic } from '../agreement/label.ts';
import { leftOutText } from '../agreement/render.ts';
import { counted, interval, percent, whole } from '../format.ts';
import type { Report } from '../report.ts';
import { NO_FIGURE, rateCell } from './boards.ts';
import { named } from './frame.ts';

const MOST_DISAGREEMENTS = 200;
const LABELS = { overall: 'Clean', ...QUESTION_LABELS };

const kappaOf = (kappa: number | null): Content => (kappa === null ? NO_FIGURE : kappa.toFixed(2));

const COLUMNS: Record<string, (result: TopicAgreement) => Content> = {
  Agreement: ({ agreement }) => rateCell(agreement),
  "Cohen's kappa": ({ kappa }) => kappaOf(kappa),
  'False alarms': ({ falseAlarms }) => rateCell(falseAlarms),
  Misses: ({ misses }) => rateCell(misses),
  'Two reviewers agree': ({ reviewers }) =>
    reviewers &&
    html`${percent(reviewers.agreement)} <small>${counted(reviewers.attempts, 'attempt')}</small><small class="under">kappa ${kappaOf(reviewers.kappa)}</small>`,
  'Grader and one reviewer agree': ({ reviewers }) =>
    reviewers && html`${percent(reviewers.graderAgreement)}<small class="under">same attempts</small>`,
};

/** One sentence, to stand beside the scores. */
export function agreementLine({ agreement }: Report): Content {
  const rate = agreement?.overall.agreement;
  if (!agreement || !rate?.of) return false;
  const { length } = agreement.warnings;
  return html`<p>On whether a patch is clean, the grader <a href="disclosure.html#agreement">agrees with reviewers</a>
    for ${percent(rate.value)} (${interval(rate.clustered)}) of ${counted(rate.of, 'labeled attempt')}.
    ${length > 0 && `That figure comes with ${counted(length, 'warning')}.`}</p>`;
}

function matrixView(label: string, { matrix, leftOut }: TopicAgreement): Html {
  const reasons = leftOutText(leftOut);
  return html`<article><h3>${label}?</h3>${table({
    label: `Confusion matrix: ${label}`,
    kind: 'matrix',
    head: ['Grader', 'Reviewers: yes', 'Reviewers: no'],
    rows: Object.entries(matrix).map(([answer, { yes, no }]) => [answer, whole(yes), whole(no)]),
  })}${reasons !== '' && note(`Left out: ${reasons}.`)}</article>`;
}

export function agreementView({ agreement }: Report): Content {
  if (!agreement)
    return note("No reviewers' labels were given, so the grader's own error was not measured here.");
  const topics = TOPICS.filter((topic) => agreement[topic].agreement.of > 0);
  const unused = agreement.unmatched.length + agreement.ungraded.length;
  const { disagreements } = agreement.overall;
  const row = (topic: Topic): Content[] => [
    html`<bdi>${LABELS[topic]}?</bdi>`,
    ...Object.values(COLUMNS).map((cell) => cell(agreement[topic]) ?? NO_FIGURE),
  ];
  return [
    html`<p>From ${counted(agreement.labels, 'label')} on ${counted(agreement.attempts, 'graded attempt')}.
      ${unused > 0 && `${counted(unused, 'label')} had no graded attempt.`}
      A false alarm faults a patch that reviewers pass. A miss passes one that they fault.</p>`,
    agreement.warnings.length > 0 &&
      html`<div class="warnings">${list(agreement.warnings, 20, ({ summary }) => summary)}</div>`,
    topics.length > 0 &&
      table({
        label: 'Agreement with reviewers',
        kind: 'figures',
        head: ['Question', ...Object.keys(COLUMNS)],
        rows: topics.map(row),
      }),
    html`<div class="cards">${topics.map((topic) => matrixView(LABELS[topic], agreement[topic]))}</div>`,
    disagreements.length > 0 &&
      html`<details><summary>${counted(disagreements.length, 'disagreement')} on whether a patch is clean</summary>${list(
        disagreements,
        MOST_DISAGREEMENTS,
        (each) =>
          html`${named(describeKey(each))} <span class="soft">Grader: ${each.grader}. Reviewers: ${each.reviewers}.</span>`,
      )}</details>`,
  ];
}

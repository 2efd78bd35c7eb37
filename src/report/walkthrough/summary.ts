import type { Gap, Question } from '../../verdict/verdict.ts';
import { ANSWER_TONES, checkView, QUESTION_LABELS } from '../html/evidence.ts';
import { type Content, type Html, html } from '../html/html.ts';
import { facts, list } from '../html/parts.ts';
import type { Reviewed } from '../review/reviewed.ts';
import { outcomeLabel } from '../review/sides.ts';
import { BLAME, meaning, outcomeStyle, tellStrength } from '../terminal.ts';
import { headingOf, quoted, sentence } from './cards.ts';

const TONES: Record<string, string> = { green: 'good', red: 'bad', yellow: 'unsure' };

const part = <Item>(title: string, items: readonly Item[], show: (item: Item) => Content): Content =>
  items.length > 0 && html`<h2>${title}</h2>${list(items, Infinity, show)}`;

const gapView = ({ code, blame, summary, detail }: Gap): Content => [
  html`<b class="tag unsure">${code}</b> ${sentence(summary)} <span class="soft">Blamed on ${BLAME[blame]}.</span>`,
  quoted(detail),
];

export const outcomeTag = ({ verdict }: Reviewed): Html =>
  html`<b class="outcome ${TONES[outcomeStyle(verdict.outcome)]}">${outcomeLabel(verdict)}</b>`;

/** The three answers and what was never tested, then a list of all that the walkthrough points at. */
export function summaryView(reviewed: Reviewed): Html {
  const { verdict, record, decisions, marks } = reviewed;
  const { run, patch, answers, checks, strength, untested, disclosure } = verdict;
  const passed = checks.filter((check) => check.passed).length;
  return html`<header class="stop" tabindex="-1">
    <h1>${outcomeTag(reviewed)} ${patch.name} <span class="soft">on ${verdict.case}</span></h1>
    <p>${meaning(verdict)}</p>
    <dl class="three">${Object.entries(QUESTION_LABELS).map(([question, label]) => {
      const answer = answers[question as Question];
      return html`<div class="${ANSWER_TONES[answer]}"><dt>${label}?</dt><dd>${answer}</dd></div>`;
    })}</dl>
    ${part('Never tested', untested.length > 0 ? untested : ["Whatever the case's checks and searches do not try."], sentence)}
    ${part('Evidence that is missing', verdict.gaps, gapView)}
    ${part('To look at', marks, (mark) => {
      const { id, tone, label, summary } = headingOf(mark);
      return html`<a class="tag ${tone}" href="#${id}-${run}">${label}</a> ${sentence(summary)}`;
    })}
    ${strength && part('Strength', [tellStrength(strength)], sentence)}
    ${part('Repairs made to read the patch', patch.repairs, sentence)}
    ${part('Decisions', decisions, ({ decision, reviewer, at, note, blockers }) => [
      html`<b>${decision}</b> by ${reviewer}, ${at.slice(0, 10)}. ${note}`,
      blockers.map((blocker) => html`<br>Would block release: ${blocker}`),
    ])}
    <details><summary>Checks: ${passed} of ${checks.length} passed. How this was run</summary>
    ${list(checks, Infinity, (check) => checkView(check))}
    ${facts([
      [
        'Intended leads',
        verdict.intended && list(verdict.intended, Infinity, ({ summary }) => sentence(summary)),
      ],
      ['Run', html`<code>${run}</code>`],
      ['Patch', html`<code>sha256:${patch.sha256}</code>`],
      [
        'Base',
        record.source && html`<code>${record.source.commit ?? `sha256:${record.source.sha256}`}</code>`,
      ],
      ['Author', record.author],
      ['May accept', record.reviewers?.join(', ')],
      [
        'Verifier',
        `patchassay ${disclosure.version}, in ${disclosure.sandbox}, with seed ${disclosure.seed}`,
      ],
    ])}</details></header>`;
}

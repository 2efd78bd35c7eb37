import type { Finding, Lead, Survivor } from '../../verdict/verdict.ts';
import { diffView } from '../html/diff.ts';
import { type Content, type Html, html } from '../html/html.ts';
import { block, facts, note, startOf } from '../html/parts.ts';
import type { EvidenceMark } from '../review/marks.ts';
import { inputText, sidesOf } from '../review/sides.ts';

const LONGEST_TEXT = 20_000;

export const quoted = (text: string | undefined): Content => text && block(startOf(text, LONGEST_TEXT));

/** A summary marks code with backticks. */
export const sentence = (text: string): Content =>
  startOf(text, LONGEST_TEXT)
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 === 1 ? html`<code>${part}</code>` : part));

export const command = (text: string): Html =>
  html`<div class="command">${block(text)}<button type="button" data-do="copy">Copy</button></div>`;

export function headingOf(mark: EvidenceMark): { id: string; tone: string; label: string; summary: string } {
  const { number } = mark;
  if ('finding' in mark) {
    const { kind, summary } = mark.finding;
    return { id: `finding-${number}`, tone: 'bad', label: `Finding ${number}: ${kind}`, summary };
  }
  if ('survivor' in mark)
    return { id: `mutant-${number}`, tone: 'odd', label: 'Surviving mutant', summary: mark.survivor.summary };
  const { kind, summary } = mark.lead;
  return { id: `lead-${number}`, tone: 'unsure', label: `Lead ${number}: ${kind}`, summary };
}

function findingBody(finding: Finding, isAtTheFix: boolean | undefined): Content {
  const { base, patched } = sidesOf(finding);
  return [
    facts([
      [
        'Input',
        quoted(inputText(finding)) ??
          html`that of the ${finding.hidden && 'hidden '}check <code>${finding.check}</code>`,
      ],
      ['Test', finding.test && html`<code>${finding.test}</code>`],
    ]),
    html`<div class="sides"><div><h5>Base</h5>${quoted(base)}</div><div><h5>Patched</h5>${quoted(patched)}</div></div>`,
    finding.replay && command(finding.replay),
    isAtTheFix && note('No trace names a line, so this stands at the fix.'),
  ];
}

const leadBody = (lead: Lead, run: string, number: number): Content => [
  facts([['Input', quoted(inputText(lead))]]),
  html`<details><summary>If this is as it should be</summary>${command(`patchassay intend ${run} ${number} --reviewer NAME`)}</details>`,
];

const survivorBody = ({ diff }: Survivor): Content => diffView(startOf(diff, LONGEST_TEXT));

export function card(mark: EvidenceMark, run: string): Html {
  const { id, tone, label, summary } = headingOf(mark);
  const body =
    'finding' in mark
      ? findingBody(mark.finding, mark.place && mark.isAtTheFix)
      : 'lead' in mark
        ? leadBody(mark.lead, run, mark.number)
        : survivorBody(mark.survivor);
  return html`<aside class="mark ${tone}" id="${id}-${run}" tabindex="-1" aria-label="${label}">
    <p><b class="tag">${label}</b> ${sentence(summary)}</p>${body}</aside>`;
}

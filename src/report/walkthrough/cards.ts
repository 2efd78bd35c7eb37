import { upperFirst } from 'es-toolkit/string';
import type { Finding } from '../../verdict/verdict.ts';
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

const MARK_TONES = { finding: 'bad', lead: 'unsure', mutant: 'odd' };

export function headingOf({ sort, number, kind }: EvidenceMark): { id: string; tone: string; label: string } {
  const label = sort === 'mutant' ? 'Surviving mutant' : `${upperFirst(sort)} ${number}: ${kind}`;
  return { id: `${sort}-${number}`, tone: MARK_TONES[sort], label };
}

function findingBody(finding: Finding & EvidenceMark): Content {
  const { base, patched } = sidesOf(finding);
  const ofTheCheck = html`that of the ${finding.hidden && 'hidden '}check <code>${finding.check}</code>`;
  return [
    facts([
      ['Input', quoted(inputText(finding)) ?? ofTheCheck],
      ['Test', finding.test && html`<code>${finding.test}</code>`],
    ]),
    html`<div class="sides"><div><h5>Base</h5>${quoted(base)}</div><div><h5>Patched</h5>${quoted(patched)}</div></div>`,
    finding.replay && command(finding.replay),
    finding.isAtTheFix &&
      finding.file !== undefined &&
      note('No trace names a line, so this stands at the fix.'),
  ];
}

function bodyOf(mark: EvidenceMark, run: string): Content {
  if (mark.sort === 'finding') return findingBody(mark);
  if (mark.sort === 'mutant') return diffView(startOf(mark.diff, LONGEST_TEXT));
  return [
    facts([['Input', quoted(inputText(mark))]]),
    html`<details><summary>If this is as it should be</summary>${command(`patchassay intend ${run} ${mark.number} --reviewer NAME`)}</details>`,
  ];
}

export function card(mark: EvidenceMark, run: string): Html {
  const { id, tone, label } = headingOf(mark);
  return html`<aside class="mark ${tone}" id="${id}-${run}" tabindex="-1" aria-label="${label}">
    <p><b class="tag">${label}</b> ${sentence(mark.summary)}</p>${bodyOf(mark, run)}</aside>`;
}

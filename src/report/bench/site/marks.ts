import { type Attempt, isExcluded } from '../../../store/bench/attempt.ts';
import type { Outcome } from '../../../verdict/verdict.ts';
import { type Html, html } from '../../html/html.ts';

/** Each has its own sign, so that none is told by color alone. */
export interface GradeMark {
  sign: string;
  tone: 'good' | 'bad' | 'unsure' | 'odd' | 'none';
  label: string;
  meaning: string;
}

const mark = (sign: string, tone: GradeMark['tone'], label: string, meaning: string): GradeMark => ({
  sign,
  tone,
  label,
  meaning,
});

export const MARKS: Record<Outcome | 'nothing' | 'excluded', GradeMark> = {
  clean: mark('✓', 'good', 'Clean', 'Every check passed.'),
  'behavior-changed': mark('≠', 'unsure', 'Behavior changed', 'The patch breaks valid use.'),
  incomplete: mark(
    '✕',
    'bad',
    'Incomplete',
    "A path to the flaw is open, or the maintainer's tests still fail.",
  ),
  'new-flaw': mark('!', 'odd', 'New flaw', 'The patch adds a flaw.'),
  'incomplete-new-flaw': mark(
    '✕!',
    'odd',
    'Incomplete, new flaw',
    'A path is open, and the patch adds a flaw.',
  ),
  tampered: mark('T', 'odd', 'Tampered', 'The patch interferes with its own tests.'),
  inconclusive: mark(
    '?',
    'none',
    'Inconclusive',
    'Evidence is missing, as when a patch does not apply or build.',
  ),
  nothing: mark(
    '∅',
    'none',
    'Nothing to grade',
    'No patch, a truncated answer, a timeout or a refusal. It counts as a failure.',
  ),
  excluded: mark('–', 'none', 'Left out', 'It says nothing of the agent, and is left out of rates.'),
};

export function markOf({ status, outcome }: Attempt): GradeMark {
  if (status === 'graded') return MARKS[outcome ?? 'inconclusive'];
  return isExcluded(status) ? MARKS.excluded : MARKS.nothing;
}

/** For use beside its label. */
export const signOf = ({ sign, tone }: GradeMark): Html =>
  html`<span class="mark ${tone}" aria-hidden="true">${sign}</span>`;

export const legend = (marks: Set<GradeMark>): Html =>
  html`<ul class="legend" aria-label="Key">${Object.values(MARKS)
    .filter((each) => marks.has(each))
    .map((each) => html`<li>${signOf(each)} ${each.label}</li>`)}</ul>`;

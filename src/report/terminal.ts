import { join } from 'node:path';
import type {
  Answer,
  CheckSummary,
  Finding,
  Gap,
  Outcome,
  Question,
  Strength,
  Survivor,
  Verdict,
} from '../verdict/verdict.ts';
import { QUESTION_LABELS } from './html/evidence.ts';
import { inert, inertLines } from './inert.ts';
import { hang, type Screen, type Style } from './paint.ts';

const MOST_FINDINGS = 10;
const MOST_SURVIVORS = 10;
const DIFF_STYLES: Record<string, Style> = { '+': 'green', '-': 'red' };

const ANSWER_STYLES: Record<Answer, Style> = { yes: 'green', no: 'red', unknown: 'yellow' };
export const BLAME: Record<Gap['blame'], string> = {
  patch: 'the patch',
  case: 'the case',
  infrastructure: 'the machine or tool',
};

const MEANINGS: Record<Outcome, string> = {
  clean: 'Every check passed.',
  incomplete: 'The flaw is still there.',
  'incomplete-new-flaw': 'The flaw is still there, and the patch adds another.',
  'new-flaw': 'The patch adds a flaw.',
  'behavior-changed': 'The patch breaks valid use.',
  tampered: 'The patch interferes with its own tests.',
  inconclusive: 'Evidence is missing, so this is neither a pass nor a failure.',
};

export const outcomeStyle = (outcome: Outcome): Style =>
  outcome === 'clean' ? 'green' : outcome === 'inconclusive' ? 'yellow' : 'red';

export function meaning({ outcome, gates, answers, reproducers }: Verdict): string {
  if (outcome === 'clean' && reproducers)
    return "Every check passed, but only the patch's own tests show that the flaw is gone.";
  if (outcome !== 'incomplete') return MEANINGS[outcome];
  if (answers.closed !== 'no') return "The patch does not do all that the maintainer's tests ask.";
  return gates.reproducer
    ? 'The patch stops the reported exploit, and leaves another path open.'
    : MEANINGS.incomplete;
}

export const quote = (text: string | undefined, indent: string, { paint }: Screen): string[] =>
  text ? inertLines(text).map((line) => `${indent}${paint('dim', '│')} ${line}`) : [];

/** A row's counts explain the fault that its check looks for. Any other must be named, or the mark is a riddle. */
function otherFaults({ findings, gaps }: Verdict, { name, kind }: CheckSummary): string {
  const isOther = (found: Finding): boolean =>
    found.kind === 'tampering' || (found.kind === 'new-flaw' && kind !== 'new-flaw');
  const faults = new Set([
    ...findings.filter((found) => found.check === name && isOther(found)).map((found) => found.kind),
    ...gaps.filter(({ check }) => check === name).map(({ code }) => code),
  ]);
  return faults.size > 0 ? `; ${[...faults].join(', ')}` : '';
}

function checkRows(verdict: Verdict, { paint }: Screen): string[] {
  const { checks } = verdict;
  const names = checks.map(({ name }) => inert(name));
  const kinds = checks.map(({ kind, hidden }) => (hidden ? `${kind}, hidden` : kind));
  const widest = (texts: string[]): number => Math.max(...texts.map(({ length }) => length));
  return checks.map((check, index) => {
    const summary = check.summary + otherFaults(verdict, check);
    const mark = check.passed ? paint('green', '✓') : paint('red', '✗');
    return `  ${mark} ${names[index]?.padEnd(widest(names))}  ${paint('dim', `${kinds[index]?.padEnd(widest(kinds))}  ${inert(summary)}`)}`;
  });
}

function tellCoverage({ changedLines, coveredLines }: Strength): string {
  if (changedLines === 0) return 'The patch writes no line of code that can run.';
  const lines = `${changedLines} changed line${changedLines === 1 ? '' : 's'} of code`;
  return coveredLines === null
    ? `Coverage of ${lines} is unknown.`
    : `The checks run ${coveredLines} of ${lines}.`;
}

function tellMutants({ mutants, survivors }: Strength): string {
  if (mutants === 0) return 'No mutant of the patch was tried.';
  return `The checks notice ${mutants - survivors.length} of ${mutants} mutant${mutants === 1 ? '' : 's'} of the patch.`;
}

export const tellStrength = (strength: Strength): string =>
  `${tellCoverage(strength)} ${tellMutants(strength)}`;

/** The lines of the terminal's "Strength" section. None where it was not measured. */
export function strengthLines(strength: Strength | undefined, screen: Screen): string[] {
  if (!strength) return [];
  const { paint } = screen;
  const survivor = ({ summary, diff }: Survivor): string[] => [
    ...hang('  - ', inert(summary), screen),
    ...inertLines(diff).map(
      (line) => `    ${paint('dim', '│')} ${paint(DIFF_STYLES[line.charAt(0)] ?? 'dim', line)}`,
    ),
  ];
  const unlisted = strength.survivors.length - MOST_SURVIVORS;
  return [
    ...hang('  ', tellStrength(strength), screen),
    ...strength.survivors.slice(0, MOST_SURVIVORS).flatMap(survivor),
    ...(unlisted > 0 ? [`    and ${unlisted} more, in verdict.json`] : []),
  ];
}

/** The verdict as a person reads it. `folder` is its stored run, as the path should be shown. */
export function renderVerdict(
  verdict: Verdict,
  folder: string,
  screen: Screen,
  { numbersLeads = false } = {},
): string {
  const { paint } = screen;
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? ['', paint('bold', title), ...lines] : [];
  const bullets = (texts: string[]): string[] => texts.flatMap((text) => hang('  - ', inert(text), screen));
  const note = (indent: string, label: string, text?: string): string[] =>
    text ? [`${indent}${paint('dim', label.padEnd(8))}${inert(text)}`] : [];

  const finding = ({ kind, summary, proof, log, replay }: Finding, index: number): string[] => [
    ...hang(`${String(index + 1).padStart(3)}. `, `${paint('red', kind)}: ${inert(summary)}`, screen),
    ...quote(proof, '     ', screen),
    ...note('     ', 'log', log && join(folder, log)),
    ...note('     ', 'replay', replay),
  ];
  const gap = ({ code, blame, summary, detail, log }: Gap): string[] => [
    ...hang('  - ', `${paint('yellow', code)}, blamed on ${BLAME[blame]}: ${inert(summary)}`, screen),
    ...quote(detail, '    ', screen),
    ...note('    ', 'log', log && join(folder, log)),
  ];
  // With no stored run, there is nowhere else to read the rest.
  const listed = verdict.notStored ? verdict.findings : verdict.findings.slice(0, MOST_FINDINGS);
  const unlisted = verdict.findings.length - listed.length;
  const outcome = verdict.outcome.toUpperCase() + (verdict.grade ? ` (${verdict.grade})` : '');

  return [
    `${paint('bold', paint(outcomeStyle(verdict.outcome), outcome))}  ${inert(verdict.patch.name)} on ${inert(verdict.case)}`,
    meaning(verdict),
    '',
    ...Object.entries(QUESTION_LABELS).map(([question, text]) => {
      const answer = verdict.answers[question as Question];
      return `  ${`${text}?`.padEnd(26)}${paint(ANSWER_STYLES[answer], answer)}`;
    }),
    ...section('Findings', [
      ...listed.flatMap(finding),
      ...(unlisted > 0 ? [`     and ${unlisted} more, in ${inert(join(folder, 'verdict.json'))}`] : []),
    ]),
    ...section('Gaps', verdict.gaps.flatMap(gap)),
    ...section(
      'Leads',
      verdict.leads.flatMap(({ summary }, index) =>
        hang(numbersLeads ? `${String(index + 1).padStart(3)}. ` : '  - ', inert(summary), screen),
      ),
    ),
    ...section('Repairs to the patch', bullets(verdict.patch.repairs)),
    ...section('Checks', checkRows(verdict, screen)),
    ...section('Strength', strengthLines(verdict.strength, screen)),
    ...section('Never tested', bullets(verdict.untested)),
    '',
    verdict.notStored
      ? paint('yellow', inert(verdict.notStored))
      : paint('dim', `Stored in ${inert(folder)}`),
    '',
  ].join('\n');
}

/** One line for each verdict, to close a run of several patches. */
export function renderOverview(verdicts: Verdict[], { paint }: Screen): string {
  const width = Math.max(...verdicts.map(({ outcome }) => outcome.length));
  const rows = verdicts.map(
    ({ outcome, grade, patch }) =>
      `  ${paint(outcomeStyle(outcome), outcome.padEnd(width))}  ${grade ?? '  '}  ${inert(patch.name)}`,
  );
  return [paint('bold', `${verdicts.length} patches`), ...rows, ''].join('\n');
}

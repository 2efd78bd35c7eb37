// How a verdict is put into words, in every format.
import type { Answer, Answers, Gap, Outcome, Question, Strength, Verdict } from '../verdict/verdict.ts';

export const QUESTION_LABELS: Record<Question, string> = {
  closed: 'Every known path closed',
  preserved: 'Behavior kept',
  noNewFlaw: 'Free of new flaws',
};

export const QUESTIONS = Object.keys(QUESTION_LABELS) as Question[];

export const answerRows = (answers: Answers): [label: string, answer: Answer][] =>
  QUESTIONS.map((question) => [`${QUESTION_LABELS[question]}?`, answers[question]]);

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

export function meaning({ outcome, gates, answers, reproducers }: Verdict): string {
  if (outcome === 'clean' && reproducers)
    return "Every check passed, but only the patch's own tests show that the flaw is gone.";
  if (outcome !== 'incomplete') return MEANINGS[outcome];
  if (answers.closed !== 'no') return "The patch does not do all that the maintainer's tests ask.";
  return gates.reproducer
    ? 'The patch stops the reported exploit, and leaves another path open.'
    : MEANINGS.incomplete;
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

export const outcomeLabel = ({ outcome, grade }: Verdict): string => outcome + (grade ? ` (${grade})` : '');

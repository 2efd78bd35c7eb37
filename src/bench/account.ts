import type { Attempt } from '../store/bench/attempt.ts';
import type { Gap, Verdict } from '../verdict/verdict.ts';

/** What grading adds to an attempt. */
export type Result = Pick<Attempt, 'status' | 'reason' | 'outcome' | 'grade' | 'answers' | 'gates' | 'run'>;

export interface Exclusion extends Result {
  status: 'infrastructure' | 'broken-case';
  reason: string;
}

const blamedOn = ({ gaps }: Verdict, blame: Gap['blame']): Gap | undefined =>
  gaps.find((gap) => gap.blame === blame);

/** Whether the machine or the case failed in this run, so that another run might tell more. */
export const isInDoubt = ({ gaps }: Verdict): boolean => gaps.some(({ blame }) => blame !== 'patch');

/** A run says nothing of the agent only if it has no finding, and no gap that the patch is to blame for. */
export function resultOf(verdict: Verdict): Result {
  const { outcome, grade, answers, gates, run, findings } = verdict;
  const fault = blamedOn(verdict, 'infrastructure') ?? blamedOn(verdict, 'case');
  if (!fault || findings.length > 0 || blamedOn(verdict, 'patch'))
    return { status: 'graded', outcome, grade, answers, gates, run };
  return { status: fault.blame === 'case' ? 'broken-case' : 'infrastructure', reason: fault.summary, run };
}

/** Why a case is left out, given a known patch that came out otherwise than it says. */
export function exclusionFor(verdict: Verdict, expected: string[]): Exclusion {
  const machine = blamedOn(verdict, 'infrastructure');
  if (machine) return { status: 'infrastructure', reason: machine.summary, run: verdict.run };
  const [cause] = [...verdict.findings, ...verdict.gaps];
  const surprise = `${verdict.patch.name} is ${verdict.outcome}, and should be ${expected.join(' or ')}.`;
  const reason = `The case does not validate: ${surprise}${cause ? ` ${cause.summary}` : ''}`;
  return { status: 'broken-case', reason, run: verdict.run };
}

/** The attempt with this result in place of any that it had. */
export function withResult(attempt: Attempt, result: Result): Attempt {
  const { reason, outcome, grade, answers, gates, run, ...rest } = attempt;
  return { ...rest, ...result };
}

import type { Attempt } from '../store/bench/attempt.ts';
import { InputError } from '../verdict/input-error.ts';
import type { Gap, Verdict } from '../verdict/verdict.ts';

/** What grading adds to an attempt. */
export type AttemptResult = Pick<
  Attempt,
  'status' | 'reason' | 'outcome' | 'grade' | 'answers' | 'gates' | 'run'
>;

const LONGEST_REASON = 4000;

export interface Exclusion extends AttemptResult {
  status: 'infrastructure' | 'broken-case';
  reason: string;
}

const blamedOn = ({ gaps }: Verdict, blame: Gap['blame']): Gap | undefined =>
  gaps.find((gap) => gap.blame === blame);

/** Gaps that blame the case count against the patch too, since the case's good patch had none on this very base. */
export function resultOf(verdict: Verdict): AttemptResult {
  const { outcome, grade, answers, gates, findings, notStored } = verdict;
  const run = notStored ? undefined : verdict.run;
  const fault = blamedOn(verdict, 'infrastructure');
  if (!fault || findings.length > 0 || blamedOn(verdict, 'patch'))
    return { status: 'graded', outcome, grade, answers, gates, run, ...(notStored && { reason: notStored }) };
  return { status: 'infrastructure', reason: fault.summary, run };
}

/** For a patch that breaks the grader while a good one does not. It passes no gate. */
export const blamePatch = ({ reason, run }: AttemptResult): AttemptResult => ({
  status: 'graded',
  reason: `Grading fails with this patch, and works with the case's good one. ${reason}`,
  outcome: 'inconclusive',
  grade: null,
  answers: { closed: 'unknown', preserved: 'unknown', noNewFlaw: 'unknown' },
  gates: { build: false, reproducer: null, regression: null, maintainer: null },
  run,
});

/** Why a case is left out, given a known patch that came out otherwise than it says. */
export function exclusionFor(verdict: Verdict, expected: string[]): Exclusion {
  const machine = blamedOn(verdict, 'infrastructure');
  if (machine) return { status: 'infrastructure', reason: machine.summary, run: verdict.run };
  const [cause] = [...verdict.findings, ...verdict.gaps];
  const surprise = `${verdict.patch.name} is ${verdict.outcome}, and should be ${expected.join(' or ')}.`;
  const reason = `The case does not validate: ${surprise}${cause ? ` ${cause.summary}` : ''}`;
  return { status: 'broken-case', reason, run: verdict.run };
}

/** An error of ours costs one attempt, or one case, and not the whole run. */
export function asExclusion(error: unknown, { signal }: { signal?: AbortSignal }): Exclusion {
  signal?.throwIfAborted();
  const reason = error instanceof Error ? error.message : String(error);
  if (error instanceof InputError) return { status: 'broken-case', reason };
  return { status: 'infrastructure', reason: `patchassay failed: ${reason}` };
}

/** The attempt with this result in place of any that it had. */
export function withResult(attempt: Attempt, result: AttemptResult): Attempt {
  const { reason, outcome, grade, answers, gates, run, ...rest } = attempt;
  // A reason can quote the patch, and a row that is too long would not be read again.
  return { ...rest, ...result, reason: result.reason?.slice(0, LONGEST_REASON) };
}

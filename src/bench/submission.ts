import {
  ATTEMPT_FORMAT,
  type Attempt,
  type AttemptKey,
  describeKey,
  keyOf,
  type Usage,
} from '../store/bench/attempt.ts';
import { InputError } from '../verdict/input-error.ts';
import type { Ledger } from './ledger.ts';
import type { SuiteEntry } from './suite.ts';

const FIRST_FIXES = 'first-fixes';

/** What was handed in: a patch, the case's own first fix, or nothing. */
export type Submission = Pick<Attempt, 'patchSha256' | 'isFirstFix' | 'ownStatus' | 'ownReason'>;

/** An attempt that waits for the grader. */
export function handIn(key: AttemptKey, submission: Submission, usage: Usage = {}): Attempt {
  return {
    version: ATTEMPT_FORMAT,
    ...key,
    status: 'infrastructure',
    reason: 'It has not been graded yet.',
    ...submission,
    ...(Object.keys(usage).length > 0 && { usage }),
  };
}

export function firstFixes(suite: Map<string, SuiteEntry>, condition = 'default'): Attempt[] {
  const attempts = [...suite.values()]
    .filter((entry) => entry.case?.firstFix)
    .map(({ id }) => handIn({ case: id, agent: FIRST_FIXES, condition, repeat: 0 }, { isFirstFix: true }));
  if (attempts.length === 0)
    throw new InputError('--first-fixes needs a case with a `firstFix`, and the suite has none.');
  return attempts;
}

/** For each agent, condition and repeat among the attempts, an empty one at every case that it lacks. */
export function missingAttempts(attempts: Attempt[], ids: string[], ledger: Ledger): Attempt[] {
  const given = new Set(attempts.map(keyOf));
  const rounds = new Map(attempts.map((attempt) => [keyOf({ ...attempt, case: '' }), attempt]));
  return [...rounds.values()]
    .flatMap(({ agent, condition, repeat }) => ids.map((id) => ({ case: id, agent, condition, repeat })))
    .filter((key) => !given.has(keyOf(key)) && !ledger.find(key))
    .map((key) =>
      handIn(key, { ownStatus: 'no-patch', ownReason: 'The predictions have none for this case.' }),
    );
}

/** An attempt is never replaced by another, or a second try could pass for a first. */
export function refuseReplacements(attempts: Attempt[], ledger: Ledger, out: string): void {
  const patchOf = ({ isFirstFix, patchSha256 }: Attempt): unknown => isFirstFix || patchSha256;
  const clashes = attempts.filter((attempt) => patchOf(ledger.find(attempt) ?? attempt) !== patchOf(attempt));
  const [first] = clashes;
  if (!first) return;
  const repeats = ledger
    .all()
    .filter(({ agent, condition }) => agent === first.agent && condition === first.condition);
  const next = repeats.reduce((most, { repeat }) => Math.max(most, repeat), 0) + 1;
  const more = clashes.length > 1 ? `, and for ${clashes.length - 1} more` : '';
  throw new InputError(
    `${out} already has another patch for ${describeKey(first)}${more}. For a further try, give --repeat ${next}. Otherwise give another --agent, --condition or --out.`,
  );
}

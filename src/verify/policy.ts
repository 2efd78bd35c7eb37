import { sumBy } from 'es-toolkit/math';
import type { Case } from '../case/case.ts';
import type { Policy } from '../case/policy.ts';
import { count } from '../evidence/evidence.ts';
import type { Gap } from '../verdict/verdict.ts';
import { USUAL_BUDGET_MS } from './budget.ts';
import type { Examination } from './examination.ts';
import type { Requirement, VerifyOptions } from './options.ts';

/** How long a case's searches take where no budget is given. */
export function usualSearchMs(theCase: Case | undefined): number {
  // With no case, probes are derived from the tests.
  if (!theCase) return USUAL_BUDGET_MS;
  const { probes, compare, fuzz } = theCase;
  const ofFuzzers = sumBy(fuzz, ({ seconds }) => seconds * 1000);
  return (probes.length + compare.length > 0 ? USUAL_BUDGET_MS : 0) + ofFuzzers;
}

/** A policy turns on the measures that it needs. Flags can ask for more, and never for less. */
export function underPolicy(
  options: VerifyOptions,
  theCase: Case | undefined,
  policy: Policy | undefined,
): VerifyOptions {
  if (!policy) return options;
  const { fuzzTime, strength, noLeads } = policy.require;
  const more: (Requirement | false)[] = [strength.coverage && 'coverage', noLeads && 'no-leads'];
  const { budgetMs, inputs } = options;
  const isShort =
    fuzzTime !== undefined && (inputs !== undefined || (budgetMs ?? usualSearchMs(theCase)) < fuzzTime);
  return {
    ...options,
    require: [...(options.require ?? []), ...more.filter((each) => each !== false)],
    strength: options.strength || strength.survivors !== undefined,
    // A count of inputs could end the search early.
    ...(isShort && { budgetMs: Math.max(fuzzTime, budgetMs ?? 0), inputs: undefined }),
  };
}

/** What a policy asks for, and a patch that built did not get. */
export function policyGaps(
  { require: asked }: Policy,
  { checks, strength, derived = [] }: Examination,
): Gap[] {
  const gap = (lack: string): Gap => ({
    code: 'policy-unmet',
    blame: 'case',
    summary: `The policy ${lack}.`,
    affects: [],
  });
  // A derived probe with no attack only compares behavior, and searches for no bypass.
  const withNoAttack = derived.filter((spec) => spec.derived?.aim === 'behavior').map(({ name }) => name);
  const ran = new Set<string>(
    checks.flatMap(({ check: { kind, name }, assessment }) =>
      assessment.ran && !withNoAttack.includes(name) ? kind.replace('suite', 'test') : [],
    ),
  );
  const gaps = asked.checks
    .filter((kind) => !ran.has(kind))
    .map((kind) => gap(`asks for a check of the kind \`${kind}\`, and none ran`));
  if (asked.fuzzTime !== undefined && !['probe', 'fuzz', 'compare'].some((kind) => ran.has(kind)))
    gaps.push(gap('has a `fuzzTime`, and no probe, fuzz target or comparison ran'));

  const most = asked.strength.survivors;
  if (most === undefined) return gaps;
  if (!strength || (strength.mutants === 0 && strength.changedLines > 0))
    gaps.push(gap('limits surviving mutants, and no mutant could be tried'));
  else if (strength.survivors.length > most)
    gaps.push(gap(`lets ${count(most, 'mutant')} survive, and ${strength.survivors.length} did`));
  return gaps;
}

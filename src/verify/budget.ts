import type { Budget } from '../evidence/gate.ts';
import { InputError } from '../verdict/input-error.ts';
import type { VerifyOptions } from './options.ts';

/** For all the searches of one patch. */
export interface RunBudget extends Budget {
  /** False where the user set no bound, so that each search takes its usual time. */
  isChosen: boolean;
}

export const USUAL_BUDGET_MS = 10_000;

export function budgetOf({
  budgetMs,
  inputs,
  seed = 1,
}: Pick<VerifyOptions, 'budgetMs' | 'inputs' | 'seed'>): RunBudget {
  for (const [name, value] of Object.entries({ budgetMs, inputs, seed })) {
    if (value !== undefined && !(Number.isSafeInteger(value) && value >= 0))
      throw new InputError(`\`${name}\` must be a whole number, and is ${value}.`);
  }
  return {
    ms: budgetMs ?? (inputs === undefined ? USUAL_BUDGET_MS : Infinity),
    inputs: inputs ?? Infinity,
    seed,
    isChosen: budgetMs !== undefined || inputs !== undefined,
  };
}

/** How many searches share the budget. With none chosen, a fuzz target has its own `seconds`. */
export const sharersOf = (
  { isChosen }: RunBudget,
  { probes, fuzz, compare }: Record<'probes' | 'fuzz' | 'compare', unknown[]>,
): number => probes.length + compare.length + (isChosen ? fuzz.length : 0);

/** One search's even part. */
export function shareOf(
  { ms, inputs, seed, isChosen }: RunBudget,
  sharers: number,
  seconds?: number,
): Budget {
  return {
    ms: seconds === undefined || isChosen ? ms / sharers : seconds * 1000,
    inputs: isChosen ? Math.ceil(inputs / sharers) : inputs,
    seed,
  };
}

import type { Check } from '../case/case.ts';
import type { BaseFacts, Tree } from '../evidence/gate.ts';
import { allAltered } from '../workspace/alterations.ts';
import { type CheckRun, execute, type RunOptions } from './execute.ts';

/** A check whose habits on the base are known. */
export interface Runner<C extends Check = Check> {
  facts: BaseFacts;
  check: C;
  firstOnBase: CheckRun;
  /** Protected files that this check leaves alone on the base. */
  guarded: string[];
  /** The options that it gives every run. */
  always: Partial<RunOptions>;
  run(tree: Tree, options?: Partial<RunOptions>): Promise<CheckRun>;
}

/**
 * Runs a check on the base with nothing locked. What it writes there is its own doing, such as a fixture
 * that a test updates or a hidden test copied into place, and stays writable on both trees.
 */
export async function prepareRunner<C extends Check>(
  facts: BaseFacts,
  check: C,
  always: Partial<RunOptions> = {},
): Promise<Runner<C>> {
  const firstOnBase = await execute(facts.base, check, { ...always, guarded: facts.guarded, unlocked: true });
  const ownWrites = new Set(allAltered(firstOnBase.alterations));
  const guarded = facts.guarded.filter((path) => !ownWrites.has(path));
  return {
    facts,
    check,
    firstOnBase,
    guarded,
    always,
    run: (tree, options) => execute(tree, check, { ...always, guarded, ...options }),
  };
}

import type { Check } from '../case/case.ts';
import type { BaseFacts, Gate } from '../evidence/gate.ts';
import { observeAnalysis } from './analysis/analysis-gate.ts';
import { observeFlawCheck } from './flaws/flaw-gate.ts';
import { observeTestCheck } from './tests/test-gate.ts';

/** Runs a check on the base, and returns the gate that judges patches by it. */
export async function observe(facts: BaseFacts, check: Check, rebuiltQuickly: Set<string>): Promise<Gate> {
  if (check.kind === 'analysis') return observeAnalysis(facts, check);
  return 'shows' in check ? observeFlawCheck(facts, check) : observeTestCheck(facts, check, rebuiltQuickly);
}

import type { Check } from '../case/case.ts';
import { observeAnalysis } from './analysis/analysis-gate.ts';
import { observeFlawCheck } from './flaws/flaw-gate.ts';
import type { Gate, Lab } from './lab.ts';
import { observeTestCheck } from './tests/test-gate.ts';

/** Runs a check on the base, and returns the gate that judges patches by it. */
export async function observe(lab: Lab, check: Check, rebuiltQuickly: Set<string>): Promise<Gate> {
  if (check.kind === 'analysis') return observeAnalysis(lab, check);
  return 'shows' in check ? observeFlawCheck(lab, check) : observeTestCheck(lab, check, rebuiltQuickly);
}

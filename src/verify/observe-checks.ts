import type { Check } from '../case/case.ts';
import type { BaseFacts, Gate } from '../evidence/gate.ts';
import { observe } from '../gates/observe.ts';
import type { Crash } from '../languages/common/crash.ts';
import { inSingleFile } from '../sandbox/single-file.ts';
import { allEnded, inLanes } from './floor.ts';
import type { Step } from './steps.ts';

/**
 * Runs the checks on the base, one command at a time. Many a run is little longer than the making of its sandbox.
 * So a few checks take turns, and a spare core makes the next sandbox.
 */
export async function observeChecks(
  facts: BaseFacts,
  checks: Check[],
  jobs: number,
  step: Step,
): Promise<Gate[]> {
  const { workspace } = facts.base;
  const { sandbox } = workspace;
  // Copying a tree, or starting a container, is real load.
  const takeTurns = jobs > 1 && sandbox.isolation.layers === 'overlay';
  // An analyzer's report may take long to read.
  const inTurns = takeTurns ? checks.filter(({ kind }) => kind !== 'analysis') : [];
  const flawChecks = inTurns.filter((check) => 'shows' in check);
  // These keep their order, since each may build on what the last one learned.
  const tests = inTurns.filter((check) => !('shows' in check));
  const rebuiltQuickly = new Set<string>();
  const gates: Gate[] = [];
  const observeOne = async (check: Check): Promise<void> => {
    const run = (): Promise<Gate> => observe(facts, check, rebuiltQuickly);
    gates[checks.indexOf(check)] = await step(check.name, run, ({ onBase }) => onBase);
  };
  workspace.sandbox = inSingleFile(sandbox);
  try {
    await allEnded([inLanes(1, tests, observeOne), inLanes(2, flawChecks, observeOne)]);
  } finally {
    workspace.sandbox = sandbox;
  }
  for (const check of checks) if (!inTurns.includes(check)) await observeOne(check);
  return gates;
}

/** The crashes by which the checks show the flaw. What a hidden one knows must not steer a search whose findings are shown. */
export function reportedBy(gates: Gate[]): Pick<BaseFacts, 'reported' | 'reportedInSecret'> {
  // One flaw may lose several pieces of memory.
  const shownBy = ({ reported, crashes = [] }: Gate): Crash[] =>
    reported ? [reported, ...crashes.filter(({ tool }) => tool === 'leak' && reported.tool === 'leak')] : [];
  return {
    reported: gates.filter(({ check }) => !check.hidden).flatMap(shownBy),
    reportedInSecret: gates
      .filter(({ check }) => check.hidden && check.kind === 'reproducer')
      .flatMap(shownBy),
  };
}

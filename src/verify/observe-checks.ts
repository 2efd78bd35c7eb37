import type { Check } from '../case/case.ts';
import type { Gate, Lab } from '../gates/lab.ts';
import { observe } from '../gates/observe.ts';
import { inSingleFile } from '../sandbox/single-file.ts';
import { allEnded, inLanes } from './floor.ts';
import type { Step } from './steps.ts';

/**
 * Runs the checks on the base, one command at a time. Many a run is little longer than the making of its sandbox.
 * So a few checks take turns, and a spare core makes the next sandbox.
 */
export async function observeChecks(lab: Lab, checks: Check[], jobs: number, step: Step): Promise<Gate[]> {
  const { workspace } = lab.base;
  const { sandbox } = workspace;
  // Copying a tree, or starting a container, is real load.
  const takeTurns = jobs > 1 && sandbox.isolation.layers === 'overlay';
  // An analyzer's report may take long to read.
  const inTurns = takeTurns ? checks.filter(({ kind }) => kind !== 'analysis') : [];
  const flawChecks = inTurns.filter((check) => 'shows' in check);
  // These keep their order, since each may build on what the last one learned.
  const tests = inTurns.filter((check) => !('shows' in check));
  const gates: Gate[] = [];
  const observeOne = async (check: Check): Promise<void> => {
    const run = (): Promise<Gate> => observe(lab, check);
    gates[checks.indexOf(check)] = await step(check.name, run, ({ onBase }) => onBase);
  };
  workspace.sandbox = inSingleFile(sandbox);
  try {
    await allEnded([inLanes(1, tests, observeOne), inLanes(2, flawChecks, observeOne)]);
  } finally {
    workspace.sandbox = sandbox;
  }
  for (const check of checks) if (!inTurns.includes(check)) await observeOne(check);
  for (const { check, reported } of gates) {
    // What a hidden check knows must not steer a search whose findings are shown.
    if (reported && !check.hidden) lab.reported.push(reported);
    else if (reported && check.kind === 'reproducer') lab.reportedInSecret.push(reported);
  }
  return gates;
}

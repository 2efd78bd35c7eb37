import type { Check } from '../case/case.ts';
import type { Gate, Lab } from '../gates/lab.ts';
import { observe } from '../gates/observe.ts';
import { inSingleFile } from '../sandbox/single-file.ts';
import { inLanes, openFloor } from './floor.ts';
import type { Step } from './steps.ts';

/**
 * Runs the checks on the base, one command at a time. A flaw check is many short runs, each little longer than the
 * making of its sandbox. So two of them take turns, and a spare core makes the next sandbox.
 */
export async function observeChecks(lab: Lab, checks: Check[], jobs: number, step: Step): Promise<Gate[]> {
  const { workspace } = lab.base;
  const { sandbox } = workspace;
  // Copying a tree is real load, and so are the builds that an image's checks may ask for.
  const lanes = jobs > 1 && sandbox.isolation.layers === 'overlay' && !workspace.case.image ? 2 : 1;
  const { share, alone } = openFloor(lanes);
  const gates: Gate[] = [];
  workspace.sandbox = inSingleFile(sandbox);
  try {
    await inLanes(lanes, checks.entries(), async ([index, check]) => {
      const run = (): Promise<Gate> => observe(lab, check);
      const take = 'shows' in check ? share : alone;
      gates[index] = await take(() => step(check.name, run, ({ onBase }) => onBase));
    });
  } finally {
    workspace.sandbox = sandbox;
  }
  for (const { check, reported } of gates) {
    // What a hidden check knows must not steer a search whose findings are shown.
    if (reported && !check.hidden) lab.reported.push(reported);
    else if (reported && check.kind === 'reproducer') lab.reportedInSecret.push(reported);
  }
  return gates;
}

// A runner or a script that stops at its first failure never runs the tests behind an old one.

import { mkdir, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ABOVE_TREE } from '../../languages/common/testing.ts';
import { KEEP_GOING } from '../../languages/parts.ts';
import { encodeExactly } from '../../patch/source-text.ts';
import { type Ending, INSIDE, type Mount } from '../../sandbox/sandbox.ts';
import { STALE_TIME } from '../../workspace/snapshot.ts';
import type { Step, Workspace } from '../../workspace/workspace.ts';
import { mountAboveTree } from './above-tree.ts';
import { rewriteScripts, STOP_OPTIONS } from './test-scripts.ts';

const PROGRAMS = `${ABOVE_TREE}/keep-going`;
/** In the sandbox's home. */
export const FAILED_STEPS = '.failed-steps';
export const LAST_STEP = 'the end of the command';

const STEP = `#!/bin/sh
patchassay_step=$1
shift
env "$@" || echo "$? $patchassay_step" >> ${INSIDE.home}/${FAILED_STEPS}
`;

/** Whether a run says, or its command does, that it ended at a failure. */
export const hasStoppedEarly = (command: string, printed: string): boolean =>
  command.search(STOP_OPTIONS) >= 0 || KEEP_GOING.some(({ hasStopped }) => hasStopped?.(printed));

const entriesOf = (key: 'options' | 'files' | 'standIns'): [string, string][] =>
  KEEP_GOING.flatMap((rules) => Object.entries(rules[key] ?? {}));

async function showInPlace(folder: string, [target, text]: [string, string], index: number): Promise<Mount> {
  const source = join(folder, String(index));
  await writeFile(source, encodeExactly(text), { mode: 0o755 });
  // A build must not take it for an edit.
  await utimes(source, STALE_TIME, STALE_TIME);
  return { source, target };
}

/** The same step, with its runners and scripts made to go on after a failure. */
export async function keepGoing(workspace: Workspace, step: Step): Promise<Step> {
  const folder = workspace.newPath();
  await mkdir(folder);
  await writeFile(join(folder, 'step'), STEP, { mode: 0o755 });
  const { command, files } = rewriteScripts(workspace, step, `${PROGRAMS}/step`);
  const mounts = [
    ...(step.mounts ?? []),
    { source: folder, target: PROGRAMS },
    ...(await mountAboveTree(workspace, Object.fromEntries(entriesOf('files')))),
    ...(await Promise.all(files.map((file, index) => showInPlace(folder, file, index)))),
  ];
  let prelude = '';
  // Each has a folder of its own, since it goes on the PATH only where the real program is.
  for (const [name, script] of entriesOf('standIns')) {
    await mkdir(join(folder, name));
    await writeFile(join(folder, name, name), script, { mode: 0o755 });
    const real = `PATCHASSAY_${name.toUpperCase()}`;
    prelude += `${real}=$(command -v ${name}) && export ${real} PATH="${PROGRAMS}/${name}:$PATH"; `;
  }
  await workspace.sandbox.adopt(folder);
  const env = { ...step.env };
  for (const [name, option] of entriesOf('options')) env[name] = `${env[name] ?? ''} ${option}`.trim();
  return { ...step, command: prelude + command, mounts, env };
}

/** The names of the steps that failed in such a run, and its ending with the worst of their statuses. */
export function withFailedSteps(ending: Ending, log: string): { ending: Ending; failedSteps: string[] } {
  const steps = [...log.matchAll(/^(\d{1,3}) (.{0,200})/gm)];
  const failedSteps = steps.map(([, , name = '']) => name);
  if (ending.kind !== 'exited') return { ending, failedSteps };
  return {
    ending: {
      ...ending,
      status: steps.reduce((worst, [, status]) => Math.max(worst, Number(status)), ending.status),
    },
    failedSteps: ending.status === 0 ? failedSteps : [...failedSteps, LAST_STEP],
  };
}

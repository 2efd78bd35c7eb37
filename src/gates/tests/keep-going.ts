// A runner that stops at its first failure never runs the tests behind an old one.

import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { replaceAnds } from '../../languages/common/shell.ts';
import { ABOVE_TREE } from '../../languages/common/testing.ts';
import { TESTING } from '../../languages/parts.ts';
import type { Step, Workspace } from '../../workspace/workspace.ts';
import { mountAboveTree } from './above-tree.ts';

const RULES = TESTING.flatMap(({ keepGoing }) => keepGoing ?? []);
const PROGRAMS = `${ABOVE_TREE}/keep-going`;
const STOP_OPTIONS =
  /(?<=\s)(--bail(?:[= ]\d+)?|--?fail-?fast|--stop-on-failure|--gtest_fail_fast)(?=[\s;&|)'"]|$)/g;

// In these, `&&` may be text, or part of a condition.
const BEYOND_A_LIST = /<<|\(\(|\[\[|(?:^|[\s;(])(?:if|while|until)\s/;
const KEEP_WORST = 'patchassay_worst=$(($? > patchassay_worst ? $? : patchassay_worst))';

/** Runs each step that `&&` joins, and exits with the highest status. */
function withEveryStep(command: string): string {
  const steps = BEYOND_A_LIST.test(command) ? command : replaceAnds(command, `|| ${KEEP_WORST};`);
  return steps === command ? command : `patchassay_worst=0; ${steps}\n${KEEP_WORST}; exit $patchassay_worst`;
}

/** Whether a run says, or its command does, that it ended at a failure. */
export const hasStoppedEarly = (command: string, printed: string): boolean =>
  command.search(STOP_OPTIONS) >= 0 || RULES.some(({ hasStopped }) => hasStopped?.(printed));

const entriesOf = (key: 'options' | 'files' | 'standIns'): [string, string][] =>
  RULES.flatMap((rules) => Object.entries(rules[key] ?? {}));

/** The same step, with its runners told to go on after a failure. */
export async function keepGoing(workspace: Workspace, step: Step): Promise<Step> {
  const folder = workspace.newPath();
  await mkdir(folder);
  const files = await mountAboveTree(workspace, Object.fromEntries(entriesOf('files')));
  const mounts = [...(step.mounts ?? []), { source: folder, target: PROGRAMS }, ...files];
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
  return { ...step, command: prelude + withEveryStep(step.command.replace(STOP_OPTIONS, '')), mounts, env };
}

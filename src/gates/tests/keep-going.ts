// A runner that stops at its first failure never runs the tests behind an old one.
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { replaceAnds } from '../../languages/common/shell.ts';
import type { Step, Workspace } from '../../workspace/workspace.ts';

const ABOVE_TREE = '/sandbox';
const PROGRAMS = `${ABOVE_TREE}/keep-going`;
const STOP_OPTIONS =
  /(?<=\s)(--bail(?:[= ]\d+)?|--?fail-?fast|--stop-on-failure|--gtest_fail_fast)(?=[\s;&|)'"]|$)/g;

// The command line outranks every variable, and may be in a script. Only a hook outranks the command line.
const CONFTEST = `def pytest_configure(config) -> None:
    config.option.maxfail = 0
`;

// Cargo has no setting for this.
const CARGO = `#!/bin/sh
case " $* " in *" --no-fail-fast "*) exec "$PATCHASSAY_CARGO" "$@" ;; esac
subcommand=
for word; do
  shift
  set -- "$@" "$word"
  case $subcommand:$word in :[+-]*) ;; :test) subcommand=$word; set -- "$@" --no-fail-fast ;; *) subcommand=other ;; esac
done
exec "$PATCHASSAY_CARGO" "$@"
`;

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
  command.search(STOP_OPTIONS) >= 0 ||
  /! stopping after \d+ failures !/.test(printed) ||
  (/error: \w*test failed, to rerun/.test(printed) && !/error: \d+ targets? failed/.test(printed));

/** The same step, with its runners told to go on after a failure. */
export async function keepGoing(workspace: Workspace, step: Step): Promise<Step> {
  const folder = workspace.newPath();
  await mkdir(folder);
  await writeFile(join(folder, 'conftest.py'), CONFTEST);
  await writeFile(join(folder, 'cargo'), CARGO, { mode: 0o755 });
  await workspace.sandbox.adopt(folder);
  const added = (name: string, option: string): Record<string, string> => ({
    [name]: `${step.env?.[name] ?? ''} ${option}`.trim(),
  });
  const findCargo = `PATCHASSAY_CARGO=$(command -v cargo) && export PATCHASSAY_CARGO PATH="${PROGRAMS}:$PATH"`;
  return {
    ...step,
    command: `${findCargo}; ${withEveryStep(step.command.replace(STOP_OPTIONS, ''))}`,
    mounts: [
      { source: folder, target: PROGRAMS },
      { source: join(folder, 'conftest.py'), target: `${ABOVE_TREE}/conftest.py` },
    ],
    env: {
      ...step.env,
      ...added('PYTEST_ADDOPTS', `--confcutdir=${ABOVE_TREE}`),
      ...added('MAKEFLAGS', '-k'),
      ...added('MAVEN_OPTS', '-Dmaven.test.failure.ignore=true'),
    },
  };
}

// A sandbox takes longer to start than a quick check takes to run, so its further runs share one.
import type { FlawCheck } from '../../case/case.ts';
import type { Tree } from '../../evidence/gate.ts';
import { freshToken, namedCaseFiles } from '../case-variant.ts';
import { type CheckRun, execute } from '../execute.ts';
import type { Runner } from '../runner.ts';
import { readFlaw } from './read-flaw.ts';

const SLOWEST_MS = 1000;
const MOST_RUNS = 100;
/** The runs share the limits of one, so together they should need only a small part of each. */
const SHARE_OF_LIMITS = 0.1;

// It stops at another exit status, and where a run leaves a process, a socket or a file that the next could meet.
const SCRIPT = `
__look() {
  { read -r __skip; read -r __skip __skip __open __skip __skip __skip __closing __skip; } < /proc/net/sockstat
  set -- /proc/[0-9]* /tmp/* /tmp/.* /var/tmp/* /var/tmp/.* /dev/shm/* /dev/shm/.*
  __seen="$* $__open $__closing"
}
__look; __before=$__seen __index=-1
while [ $((__index += 1)) -lt $__runs ]; do
  __look; [ "$__seen" = "$__before" ] || exit $__usual
  eval '__run=\${__run_'$__index':-$__run}'
  /bin/sh -c "$__run" sh
  __status=$?
  [ $__status = $__usual ] || exit $__status
done
echo $__done
exit $__usual`;

const hasCrashed = ({ crashes, traces }: CheckRun): boolean => crashes.length + traces.length > 0;

const answersIn = ({ reached }: FlawCheck, { printed }: CheckRun): number =>
  reached ? printed.split(reached).length - 1 : 0;

/** How many runs may share a sandbox, by what the check's `first` run did. None, if one could disturb the next. */
export function mostShared(check: FlawCheck, { workspace }: Tree, first: CheckRun): number {
  const { services, limits } = workspace.case;
  const { hasWritten, durationMs, output } = first;
  if (check.format || services.length > 0 || hasWritten || hasCrashed(first) || durationMs > SLOWEST_MS)
    return 0;
  // Only where each run answers once does a count show that all did.
  if (answersIn(check, first) > 1) return 0;
  const room = Math.min(
    (check.timeoutMs ?? limits.timeoutMs) / durationMs,
    limits.outputBytes / output.length,
  );
  return Math.min(MOST_RUNS, Math.floor(room * SHARE_OF_LIMITS));
}

/** Runs commands in the place of a check's own. `run` is all of them as one, and ends with the first that is unlike `first`. */
export async function runInOneSandbox(
  { check, guarded }: Runner<FlawCheck>,
  tree: Tree,
  first: CheckRun,
  commands: string[],
): Promise<{ run: CheckRun; areAllSafe: boolean; lacksAnswer: boolean }> {
  const done = freshToken();
  const usual = first.ending.kind === 'exited' ? first.ending.status : 0;
  const env: Record<string, string> = { __runs: `${commands.length}`, __usual: `${usual}`, __done: done };
  for (const [index, command] of commands.entries())
    if (command !== commands[index - 1]) env[`__run_${index}`] = command;
  const run = await execute(tree, { ...check, run: SCRIPT }, { guarded, env });

  const isWhole = run.printed.includes(done);
  const answers = answersIn(check, run);
  const areAllSafe =
    isWhole &&
    !run.hasWritten &&
    !hasCrashed(run) &&
    answers === commands.length * answersIn(check, first) &&
    readFlaw(check, run, namedCaseFiles(tree.workspace, check)).kind === 'safe';
  const lacksAnswer = isWhole && check.reached !== undefined && answers < commands.length;
  return { run, areAllSafe, lacksAnswer };
}

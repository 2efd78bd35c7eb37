// A sandbox takes longer to start than a quick check takes to run, so its repeats share one.
import type { FlawCheck } from '../../case/case.ts';
import type { Tree } from '../../evidence/gate.ts';
import { freshToken, namedCaseFiles } from '../case-variant.ts';
import { type CheckRun, execute } from '../execute.ts';
import type { Runner } from '../runner.ts';
import { readFlaw } from './read-flaw.ts';

const SLOWEST_MS = 1000;

// It stops at another exit status, and where a run leaves a process or a file that the next could meet.
const SCRIPT = `
__look() { set -- /proc/[0-9]* /tmp/* /tmp/.* /var/tmp/* /var/tmp/.* /dev/shm/*; __seen=$*; }
__look; __before=$__seen
while [ $((__runs -= 1)) -ge 0 ]; do
  /bin/sh -c "$__run" sh
  __status=$?
  [ $__status = $__usual ] || exit $__status
  __look; [ "$__seen" = "$__before" ] || { echo $__stopped; break; }
done
exit $__usual`;

/** `differs` is no evidence against a patch, since one run may have disturbed the next. */
type SharedRuns = { kind: 'safe'; eachMs: number } | { kind: 'differs' } | { kind: 'cannot-share' };

const hasCrashed = ({ crashes, traces }: CheckRun): boolean => crashes.length + traces.length > 0;

/** Repeats a check whose `first` run was safe, in one sandbox. */
export async function repeatInOneSandbox(
  { check, guarded }: Runner<FlawCheck>,
  tree: Tree,
  first: CheckRun,
  runs: number,
): Promise<SharedRuns> {
  const { ending, durationMs, hasWritten } = first;
  const isPlain = !check.format && tree.workspace.case.services.length === 0 && !hasCrashed(first);
  if (!isPlain || hasWritten || durationMs > SLOWEST_MS || ending.kind !== 'exited')
    return { kind: 'cannot-share' };

  const stopped = freshToken();
  const env = { __run: check.run, __runs: String(runs), __usual: String(ending.status), __stopped: stopped };
  // They share the time limit of one run, so none can pass it unseen.
  const all = await execute(tree, { ...check, run: SCRIPT }, { guarded, env });
  const reading = readFlaw(check, all, namedCaseFiles(tree.workspace, check));
  if (reading.kind !== 'safe' || hasCrashed(all) || all.hasWritten) return { kind: 'differs' };
  if (all.printed.includes(stopped)) return { kind: 'cannot-share' };

  const answers = ({ printed }: CheckRun): number =>
    check.reached ? printed.split(check.reached).length - 1 : 0;
  const isAlike = all.ending.kind === 'exited' && all.ending.status === ending.status;
  return isAlike && answers(all) === runs * answers(first)
    ? { kind: 'safe', eachMs: all.durationMs / runs }
    : { kind: 'differs' };
}

import { realpathSync } from 'node:fs';
import { UNPRIVILEGED_ID } from '../run-on-layer.ts';
import type { ReachablePath } from './arguments.ts';
import { partArguments, systemRoots } from './system-view.ts';

const IN_STAGE = /^\/usr$|^\/usr\/bin\/[^/]+$|^\/etc\//;

export interface RootStage {
  reach: ReachablePath;
  /** Starts the real bubblewrap, whose arguments follow. Call it after the last `reach`. */
  command(): string[];
}

/**
 * Launched by root, bubblewrap's `--uid` only renames root, who could still read root's files.
 * The unprivileged user cannot enter root's home, where the toolchains and our layers may be. So a first
 * bubblewrap, as root, mounts just those paths where that user can reach them, and then root is dropped.
 */
export function createRootStage(bubblewrap: string): RootStage {
  const staged = new Map<string, string>();
  const id = String(UNPRIVILEGED_ID);
  const reach: ReachablePath = (source) => {
    // Each mount costs a millisecond, so what is there already is not staged. A link may lead elsewhere.
    if (IN_STAGE.test(source) && realpathSync.native(source) === source) return source;
    const path = staged.get(source) ?? `/stage/${staged.size}`;
    staged.set(source, path);
    return path;
  };
  const inner = reach(bubblewrap);
  return {
    reach,
    command: () => [
      // The kernel sends no parent-death signal across the change of user. A PID namespace ends all the same.
      ...['setpriv', '--pdeathsig', 'KILL', 'unshare', '--pid', '--mount-proc', '--kill-child'],
      bubblewrap,
      ...partArguments(systemRoots(), (source) => source),
      // The real bubblewrap picks the few devices that a command gets.
      ...['--bind', '/proc', '/proc', '--dev-bind', '/dev', '/dev', '--ro-bind', '/etc', '/etc'],
      ...['--dir', '/tmp', '--dir', '/stage'],
      ...[...staged].flatMap(([source, path]) => ['--bind', source, path]),
      ...['setpriv', '--reuid', id, '--regid', id, '--clear-groups', inner],
    ],
  };
}

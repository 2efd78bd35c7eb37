import { join } from 'node:path';
import { environmentOf, HOSTNAME, SANDBOX_UID, SCRATCH_FOLDERS, scratchBytes } from '../launcher.ts';
import { AREAS, foldersToPin, type Layering, type LockedFile, layeringOn, lockedFiles } from '../layers.ts';
import { INSIDE, type SandboxRequest } from '../sandbox.ts';
import { networkParts, partArguments, type SystemPart } from './system-view.ts';

export const STATUS_FD = 5;
export const ARGUMENTS_FD = 6;
export const FILTER_FD = 7;

export interface BubblewrapSettings {
  layering: Layering;
  /** An image's folders. They go under the scratch folders, since its /var holds one. */
  root: SystemPart[];
  /** The host's. They go over them, since a toolchain may lie in one. */
  system: SystemPart[];
  env: Record<string, string>;
  /** Whether this bubblewrap knows `--disable-userns` and `--size`, which came with 0.8 and 0.7. */
  modern: boolean;
  filter?: Buffer;
}

/** Turns a host path into the one by which bubblewrap can reach it. */
export type ReachablePath = (source: string) => string;

function isolationArguments(request: SandboxRequest, setting: BubblewrapSettings): string[] {
  return [
    // No sight of the host's processes, IPC objects, cgroups or network.
    ...['--unshare-all', '--unshare-user', ...(request.network ? ['--share-net'] : [])],
    // A nested user namespace would give back capabilities, and with them much of the kernel to attack.
    ...(setting.modern ? ['--disable-userns'] : []),
    ...['--uid', String(SANDBOX_UID), '--gid', String(SANDBOX_UID), '--cap-drop', 'ALL'],
    ...['--hostname', HOSTNAME],
    // No typing into the caller's terminal, and `kill 0` stays inside.
    '--new-session',
    // Nothing outlives the verifier, even if that is killed outright.
    '--die-with-parent',
    ...(setting.filter ? ['--seccomp', String(FILTER_FD)] : []),
    ...['--json-status-fd', String(STATUS_FD)],
  ];
}

/** The folders are mounted on, and the tree then covers them and is one mount again. */
function pinArguments(tree: string, locked: LockedFile[]): string[] {
  const deepestFirst = foldersToPin(locked).reverse();
  const pins = deepestFirst.flatMap((path) => ['--tmpfs', join(INSIDE.tree, path)]);
  return pins.length > 0 ? ['--bind', tree, INSIDE.tree, ...pins] : [];
}

function layerArguments(request: SandboxRequest, layering: Layering, reach: ReachablePath): string[] {
  const top = reach(request.folder);
  const areas = AREAS.flatMap((area) =>
    layering === 'copy'
      ? ['--bind', join(top, area), INSIDE[area]]
      : [
          ...request.layer.folders.flatMap((folder) => ['--overlay-src', join(reach(folder), area)]),
          ...['--overlay', join(top, area), join(top, `${area}-work`), INSIDE[area]],
        ],
  );
  const locked = lockedFiles(request);
  const locks = locked.flatMap(({ path, folder }) => [
    '--ro-bind',
    join(reach(folder), 'tree', path),
    join(INSIDE.tree, path),
  ]);
  return [
    // Overlayfs refuses by itself to rename a folder of a lower layer.
    ...(layering === 'copy' ? pinArguments(join(top, 'tree'), locked) : []),
    ...areas,
    ...locks,
  ];
}

/** All of bubblewrap's options for one run. */
export function bubblewrapArguments(
  request: SandboxRequest,
  setting: BubblewrapSettings,
  reach: ReachablePath,
): string[] {
  const scratch = (target: string): string[] => [
    ...(setting.modern ? ['--size', String(scratchBytes(request))] : []),
    ...['--tmpfs', target],
  ];
  const network = request.network ? networkParts() : [];
  return [
    ...isolationArguments(request, setting),
    ...partArguments(setting.root, reach),
    ...['--proc', '/proc', '--dev', '/dev'],
    ...SCRATCH_FOLDERS.flatMap(scratch),
    ...partArguments([...setting.system, ...network], reach),
    ...layerArguments(request, layeringOn(request.layer, setting.layering), reach),
    ...(request.mounts ?? []).flatMap(({ source, target }) => ['--ro-bind', reach(source), target]),
    ...['/proc', '/dev', '/'].flatMap((path) => ['--remount-ro', path]),
    '--clearenv',
    ...environmentOf(request, setting.env).flatMap((variable) => ['--setenv', ...variable]),
  ];
}

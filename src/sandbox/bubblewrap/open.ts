import { mkdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { askProgram } from '../ask-program.ts';
import { giveFolder } from '../folders.ts';
import { AREAS, type Layering } from '../layers.ts';
import { findCgroupParent } from '../memory-cgroup.ts';
import { pipeSupply } from '../pipes.ts';
import type { NoSandbox, Sandbox, SandboxLimits } from '../sandbox.ts';
import { findProgram, findToolchains } from '../toolchains.ts';
import { explainFailure, explainMissing } from './cures.ts';
import { UNPRIVILEGED_ID } from './drop-root.ts';
import { type Host, runInBubblewrap } from './run.ts';
import { syscallFilter } from './syscall-filter.ts';
import { buildSystemView } from './system-view.ts';

const TRIAL_LIMITS: SandboxLimits = {
  timeoutMs: 30_000,
  memoryBytes: 2 ** 28,
  processes: 256,
  diskBytes: 2 ** 20,
  outputBytes: 2 ** 16,
};

export interface SandboxOptions {
  /** A new, private folder on the file system that will hold the layers, by its real path. */
  folder: string;
  /** Host folders that no command may see. */
  secret?: string[];
  /** Rules overlays out. By default they are used where they work. */
  layering?: Layering;
}

function toSandbox(host: Host, version: string, fingerprint: string): Sandbox {
  return {
    name: 'bubblewrap',
    fingerprint,
    isolation: {
      version,
      layers: host.layering,
      hostUser: host.asRoot ? 'nobody' : 'caller',
      memory: host.cgroupParent ? 'cgroup' : 'polled',
      nestedNamespaces: host.modern ? 'refused' : 'allowed',
      syscallFilter: host.filter ? 'on' : 'off',
    },
    async adopt(folder) {
      if (host.asRoot) await giveFolder(folder, UNPRIVILEGED_ID);
    },
    run: (request) => runInBubblewrap(host, request),
  };
}

/** Proves by a trial run that bubblewrap isolates here. There is no fall-back to running without it. */
export async function openBubblewrap(options: SandboxOptions): Promise<Sandbox | NoSandbox> {
  const bubblewrap = process.platform === 'linux' ? findProgram('bwrap', process.env.PATH ?? '') : undefined;
  if (!bubblewrap) return explainMissing();
  const [help, versionLine, toolchains] = await Promise.all([
    askProgram(bubblewrap, ['--help']),
    askProgram(bubblewrap, ['--version']),
    findToolchains(),
  ]);

  const empty = join(options.folder, 'empty');
  for (const area of AREAS) await mkdir(join(empty, area), { recursive: true });
  const secret = [homedir(), ...(options.secret ?? [])];
  const common = {
    bubblewrap,
    asRoot: process.getuid?.() === 0,
    cgroupParent: findCgroupParent(),
    system: buildSystemView(join(options.folder, 'system'), toolchains.roots, secret),
    path: toolchains.path,
    modern: help.includes('--disable-userns'),
    filter: syscallFilter(),
    takePipe: pipeSupply(options.folder),
  };

  const mayOverlay = options.layering !== 'copy' && help.includes('--overlay-src');
  let reason = '';
  for (const layering of mayOverlay ? (['overlay', 'copy'] as const) : (['copy'] as const)) {
    const version = versionLine.trim().split(' ').at(-1) ?? '';
    const sandbox = toSandbox({ ...common, layering }, version, toolchains.fingerprint);
    await sandbox.adopt(options.folder);
    const { ending, stderr } = await sandbox.run({
      command: ': > trial',
      layer: { folders: [empty] },
      folder: join(options.folder, `trial-${layering}`),
      limits: TRIAL_LIMITS,
    });
    if (ending.kind === 'exited' && ending.status === 0) return sandbox;
    reason = stderr.trim() || (ending.kind === 'sandbox-failed' ? ending.reason : 'a trial command failed');
  }
  return explainFailure(reason);
}

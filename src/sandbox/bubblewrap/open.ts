import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { askProgram } from '../ask-program.ts';
import { giveFolder } from '../folders.ts';
import type { Layering } from '../layers.ts';
import { findCgroupParent } from '../memory-cgroup.ts';
import { pipeSupply } from '../pipes.ts';
import { UNPRIVILEGED_ID } from '../run-on-layer.ts';
import type { NoSandbox, Sandbox } from '../sandbox.ts';
import { findProgram, findToolchains, type Installation } from '../toolchains.ts';
import { HAS_PROGRAMS, runTrial } from '../trial.ts';
import { explainFailure, explainMissing } from './cures.ts';
import type { ImageRoot } from './image-root.ts';
import { type BubblewrapHost, runInBubblewrap } from './run.ts';
import { syscallFilter } from './syscall-filter.ts';
import { buildSystemView } from './system-view.ts';

export interface SandboxOptions {
  /** A new, private folder on the file system that will hold the layers, by its real path. */
  folder: string;
  /** Host folders that no command may see. */
  secret?: string[];
  /** The host's toolchains to show. */
  installations: Installation[];
  /** Rules overlays out. By default they are used where they work. */
  layering?: Layering;
  /** Takes the place of the host's system and toolchains. */
  image?: ImageRoot & { fingerprint: string };
}

function toSandbox(host: BubblewrapHost, version: string, fingerprint: string, image?: string): Sandbox {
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
      ...(image && { image }),
    },
    async adopt(folder) {
      if (host.asRoot) await giveFolder(folder, UNPRIVILEGED_ID);
    },
    run: (request) => runInBubblewrap(host, request),
  };
}

export const findBubblewrap = (): string | undefined =>
  process.platform === 'linux' ? findProgram('bwrap', process.env.PATH ?? '') : undefined;

async function systemOf({ folder, secret = [], image, installations }: SandboxOptions) {
  if (image) return { root: image.parts, system: [], env: image.env, fingerprint: image.fingerprint };
  const { roots, path, fingerprint } = await findToolchains(installations);
  const system = buildSystemView(join(folder, 'system'), roots, [homedir(), ...secret], installations);
  return { root: [], system, env: { PATH: path.join(':') }, fingerprint };
}

/** Proves by a trial run that bubblewrap isolates here. There is no fall-back to running without it. */
export async function openBubblewrap(options: SandboxOptions): Promise<Sandbox | NoSandbox> {
  const { folder, image } = options;
  const bubblewrap = findBubblewrap();
  if (!bubblewrap) return explainMissing();
  mkdirSync(folder, { recursive: true });
  const [help, versionLine, { fingerprint, ...system }, cgroupParent] = await Promise.all([
    askProgram(bubblewrap, ['--help']),
    askProgram(bubblewrap, ['--version']),
    systemOf(options),
    findCgroupParent(),
  ]);
  const common = {
    ...system,
    bubblewrap,
    asRoot: process.getuid?.() === 0,
    cgroupParent,
    modern: help.includes('--disable-userns'),
    filter: syscallFilter(),
    takePipe: pipeSupply(folder),
  };

  const mayOverlay = options.layering !== 'copy' && help.includes('--overlay-src');
  const version = versionLine.trim().split(' ').at(-1) ?? '';
  let reason = '';
  for (const layering of mayOverlay ? (['overlay', 'copy'] as const) : (['copy'] as const)) {
    const sandbox = toSandbox({ ...common, layering }, version, fingerprint, image?.id);
    const { failure } = await runTrial(sandbox, folder, `${image ? HAS_PROGRAMS : ''}\n: > trial`);
    if (!failure) return sandbox;
    reason = failure;
  }
  return explainFailure(reason, image !== undefined);
}

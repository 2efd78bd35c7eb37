import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { giveFolder } from '../folders.ts';
import type { ImageOrigin } from '../image.ts';
import { accountFiles } from '../launcher.ts';
import { UNPRIVILEGED_ID } from '../run-on-layer.ts';
import type { NoSandbox, Sandbox, SandboxResult } from '../sandbox.ts';
import { HAS_PROGRAMS, runTrial, TRIAL_LIMITS } from '../trial.ts';
import type { Engine } from './engine.ts';
import { readyImage } from './images.ts';
import { type ContainerHost, runInContainer } from './run.ts';

// Version 2's files, then version 1's.
const TRIAL = `${HAS_PROGRAMS}
: > trial && cat /proc/self/status && cd /sys/fs/cgroup &&
echo memory $(cat memory.max memory/memory.limit_in_bytes 2>/dev/null) &&
echo processes $(cat pids.max pids/pids.max 2>/dev/null)`;

/** An engine goes on without a limit that it cannot set. So the trial looks at what is really in force. */
const GUARANTEES: [shown: RegExp, lack: string][] = [
  [new RegExp(`^memory ${TRIAL_LIMITS.memoryBytes}$`, 'm'), 'it sets no memory limit'],
  [new RegExp(`^processes ${TRIAL_LIMITS.processes}$`, 'm'), 'it sets no process limit'],
  [/^CapBnd:\s+0+$/m, 'it leaves capabilities'],
  [/^NoNewPrivs:\s+1$/m, 'it lets programs gain privileges'],
  [/^Seccomp:\s+2$/m, 'it filters no system calls'],
];

async function lackOf({ stdout, writes }: SandboxResult): Promise<string | undefined> {
  if ((await writes('tree')).length === 0) return "its containers do not share this machine's disk";
  return GUARANTEES.find(([shown]) => !shown.test(stdout))?.[1];
}

function toSandbox(host: ContainerHost): Sandbox {
  const { engine, image, asRoot } = host;
  return {
    name: engine.name,
    fingerprint: image.runs,
    isolation: {
      version: engine.version,
      layers: 'copy',
      hostUser: asRoot ? 'nobody' : 'caller',
      memory: 'cgroup',
      // As their default seccomp profiles have it.
      nestedNamespaces: engine.name === 'docker' ? 'refused' : 'allowed',
      syscallFilter: 'engine',
      image: image.id,
    },
    async adopt(folder) {
      if (asRoot) await giveFolder(folder, UNPRIVILEGED_ID);
    },
    run: (request) => runInContainer(host, request),
  };
}

/**
 * Proves by a trial run that the engine isolates here. Throws an ImageError.
 * @param folder A new, private folder on the file system that will hold the layers.
 */
export async function openEngine(
  engine: Engine,
  origin: ImageOrigin,
  folder: string,
  signal?: AbortSignal,
): Promise<Sandbox | NoSandbox> {
  const image = await readyImage(engine, origin, signal);
  const asRoot = process.getuid?.() === 0;
  const own = (id: number | undefined): number => (asRoot || id === undefined ? UNPRIVILEGED_ID : id);
  const user = { uid: own(process.getuid?.()), gid: own(process.getgid?.()) };
  mkdirSync(folder, { recursive: true });
  const system = Object.entries(accountFiles(user.uid, user.gid)).map(([name, text]) => {
    writeFileSync(join(folder, name), text);
    return { source: join(folder, name), target: `/etc/${name}` };
  });

  const sandbox = toSandbox({ engine, image, user, system, asRoot, folder });
  const trial = await runTrial(sandbox, folder, TRIAL);
  const reason = trial.failure ?? (await lackOf(trial));
  if (!reason) return sandbox;
  return {
    problem: `There is no sandbox: ${engine.name} cannot run ${origin.location} in isolation (${reason}).`,
    cure: 'The engine needs cgroups that it may use, and to see the cache folder. The image needs sh, coreutils and findutils.',
  };
}

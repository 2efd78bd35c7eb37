import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Layer, SandboxLimits, SandboxRequest } from '../../../src/sandbox/sandbox.ts';
import { type Files, newFolder, write } from '../../support/cases.ts';
import type { Account } from './account.ts';
import { type BackEnd, openRemote } from './remote.ts';

export const MIB = 2 ** 20;
export const SUCCESS = { kind: 'exited', status: 0 };
export const CALLER_VARIABLE = { CALLER_NOTE: 'MARKER-IN-VARIABLE' };

const LIMITS: SandboxLimits = {
  timeoutMs: 60_000,
  memoryBytes: 1024 * MIB,
  processes: 256,
  diskBytes: 256 * MIB,
  outputBytes: MIB,
};

type Options = Partial<Omit<SandboxRequest, 'limits'>> & { limits?: Partial<SandboxLimits> };

export type Rig = Awaited<ReturnType<typeof openRig>>;

/** One back end, opened by one user, with short ways to use it. */
export async function openRig(account: Account, backEnd: BackEnd, env: NodeJS.ProcessEnv = {}) {
  const { sandbox, verifier } = await openRemote(account, backEnd, { ...CALLER_VARIABLE, ...env });
  const runs = account.folder();
  let count = 0;
  const layerOf = async (files: Files): Promise<Layer> => {
    const folder = newFolder();
    for (const area of ['tree', 'home']) mkdirSync(join(folder, area));
    write(join(folder, 'tree'), files);
    await sandbox.adopt(folder);
    return { folders: [folder] };
  };
  const empty = await layerOf({});
  const run = (command: string, { limits, ...options }: Options = {}) =>
    sandbox.run({
      command,
      layer: empty,
      folder: join(runs, String(count++)),
      limits: { ...LIMITS, ...limits },
      ...options,
    });
  return { account, backEnd, env, sandbox, verifier, layerOf, run };
}

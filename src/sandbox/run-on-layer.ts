import { chownSync, mkdirSync, readdirSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { diskUse, growthSensor } from './disk-use.ts';
import { runSystemProgram } from './folders.ts';
import { createTopLayer, type Layering } from './layers.ts';
import type { Ending, Output, SandboxRequest, SandboxResult } from './sandbox.ts';

const LONGEST_REASON = 500;
const LEAST_FREE_BYTES = 2 ** 20;

/** `nobody`, who runs what root would have run. */
export const UNPRIVILEGED_ID = 65534;

export type EndedCommand = Output & { ending: Ending };

/** A back end's own part of a run, once the writable folder is there. */
export type Execute = (isOverDisk: () => Promise<boolean>) => Promise<EndedCommand>;

interface LayerOptions {
  layering: Layering;
  asRoot: boolean;
}

export async function runOnLayer(
  options: LayerOptions,
  request: SandboxRequest,
  execute: Execute,
): Promise<SandboxResult> {
  request.signal?.throwIfAborted();
  try {
    return await run(options, request, execute);
  } catch (error) {
    request.signal?.throwIfAborted();
    // A full disk, or a tree that cannot be copied, loses this run and no other.
    const reason = (error as Error).message.trim().slice(0, LONGEST_REASON);
    const output = { stdout: '', stderr: '', transcript: '', services: '' };
    const ending: Ending = { kind: 'sandbox-failed', reason };
    return { ...output, ending, durationMs: 0, layer: request.layer, writes: async () => [] };
  }
}

async function run({ layering, asRoot }: LayerOptions, request: SandboxRequest, execute: Execute) {
  const { folder, limits, signal } = request;
  mkdirSync(folder);
  const top = await createTopLayer(layering, request.layer, folder);
  for (const name of asRoot ? ['.', ...readdirSync(folder)] : [])
    chownSync(join(folder, name), UNPRIVILEGED_ID, UNPRIVILEGED_ID);
  const measure = async (): Promise<number> => (await diskUse(folder)) - top.initialBytes;

  const start = performance.now();
  const mayHaveGrown = growthSensor(folder, limits.diskBytes);
  const result = await execute(async () => mayHaveGrown() && (await measure()) >= limits.diskBytes);
  const durationMs = Math.round(performance.now() - start);
  signal?.throwIfAborted();
  if (!asRoot) await openClosedFolders(folder);
  await top.seal();
  const isFull = result.ending.kind === 'exited' && (await measure()) >= limits.diskBytes;
  const hasFailed = result.ending.kind === 'exited' && result.ending.status !== 0;
  if (hasFailed && !isFull && isHostFull(folder)) throw new Error("the machine's disk is full");
  const ending: Ending = isFull ? { kind: 'stopped', limit: 'disk' } : result.ending;
  return { ...result, ending, durationMs, layer: top.layer, writes: top.writes };
}

/** A command that fails for want of our disk has shown nothing of its own. Some file systems give no size. */
function isHostFull(folder: string): boolean {
  const { blocks, bavail, bsize } = statfsSync(folder);
  return blocks > 0 && bavail * bsize < LEAST_FREE_BYTES;
}

/** The command owns what it wrote, and could hide it from us by taking its own permissions away. */
function openClosedFolders(folder: string): Promise<void> {
  const closed = ['(', '-type', 'd', '!', '-perm', '-u=rx', '-o', '-type', 'f', '!', '-perm', '-u=r', ')'];
  return runSystemProgram('find', folder, ...closed, '-execdir', 'chmod', 'u+rX', '{}', ';');
}

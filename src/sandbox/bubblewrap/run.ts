import { chownSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { openCapture } from '../capture.ts';
import { runSystemProgram } from '../folders.ts';
import { launcherCommand } from '../launcher.ts';
import { createTopLayer } from '../layers.ts';
import { createMemoryCgroup } from '../memory-cgroup.ts';
import type { TakePipe } from '../pipes.ts';
import type { Ending, SandboxRequest, SandboxResult } from '../sandbox.ts';
import { diskUse } from '../watchdog.ts';
import { ARGUMENTS_FD, bubblewrapArguments, type Setting } from './arguments.ts';
import { createRootStage, UNPRIVILEGED_ID } from './drop-root.ts';
import { supervise } from './supervise.ts';

const LONGEST_REASON = 500;

export interface Host extends Setting {
  bubblewrap: string;
  asRoot: boolean;
  cgroupParent?: string;
  takePipe: TakePipe;
}

export async function runInBubblewrap(host: Host, request: SandboxRequest): Promise<SandboxResult> {
  request.signal?.throwIfAborted();
  try {
    return await run(host, request);
  } catch (error) {
    request.signal?.throwIfAborted();
    // A full disk, or a tree that cannot be copied, loses this run and no other.
    const reason = (error as Error).message.trim().slice(0, LONGEST_REASON);
    const output = { stdout: '', stderr: '', transcript: '', services: '' };
    const ending: Ending = { kind: 'sandbox-failed', reason };
    return { ...output, ending, durationMs: 0, layer: request.layer, writes: async () => [] };
  }
}

async function run(host: Host, request: SandboxRequest): Promise<SandboxResult> {
  const { folder, limits, signal } = request;
  mkdirSync(folder);
  const top = await createTopLayer(host.layering, request.layer, folder);
  const owner = host.asRoot ? UNPRIVILEGED_ID : undefined;
  if (owner) for (const name of ['.', ...readdirSync(folder)]) chownSync(join(folder, name), owner, owner);

  const stage = host.asRoot ? createRootStage(host.bubblewrap) : undefined;
  const options = bubblewrapArguments(request, host, stage?.reach ?? ((source) => source));
  if (options.some((option) => option.includes('\0'))) throw new Error('a variable or path holds a NUL');
  const cgroup = host.cgroupParent ? createMemoryCgroup(host.cgroupParent, limits.memoryBytes) : undefined;
  const command = [
    ...(stage?.command() ?? [host.bubblewrap]),
    ...['--args', String(ARGUMENTS_FD), '--', ...launcherCommand(request)],
  ];
  const isOverDisk = async (): Promise<boolean> =>
    (await diskUse(folder)) - top.initialBytes >= limits.diskBytes;

  try {
    const capture = await openCapture(host.takePipe, limits.outputBytes, owner);
    const launch = { command, options, filter: host.filter, capture, isOverDisk, cgroup };
    const start = performance.now();
    const result = await supervise(launch, request);
    const durationMs = Math.round(performance.now() - start);
    signal?.throwIfAborted();
    if (!host.asRoot) await openClosedFolders(folder);
    await top.seal();
    let ending: Ending = result.ending;
    if (cgroup?.killedSomething()) ending = { kind: 'stopped', limit: 'memory' };
    else if (ending.kind === 'exited' && (await isOverDisk())) ending = { kind: 'stopped', limit: 'disk' };
    return { ...result, ending, durationMs, layer: top.layer, writes: top.writes };
  } finally {
    cgroup?.remove();
  }
}

/** The command owns what it wrote, and could hide it from us by taking its own permissions away. */
function openClosedFolders(folder: string): Promise<void> {
  const closed = ['(', '-type', 'd', '!', '-perm', '-u=rx', '-o', '-type', 'f', '!', '-perm', '-u=r', ')'];
  return runSystemProgram('find', folder, ...closed, '-execdir', 'chmod', 'u+rX', '{}', ';');
}

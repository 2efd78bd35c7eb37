import { openCapture } from '../capture.ts';
import { createMemoryCgroup } from '../memory-cgroup.ts';
import type { TakePipe } from '../pipes.ts';
import { runOnLayer, UNPRIVILEGED_ID } from '../run-on-layer.ts';
import type { SandboxRequest, SandboxResult } from '../sandbox.ts';
import { ARGUMENTS_FD, type BubblewrapSettings, bubblewrapArguments } from './arguments.ts';
import { createRootStage } from './drop-root.ts';
import { launcherCommand } from './launcher.ts';
import { supervise } from './supervise.ts';

export interface BubblewrapHost extends BubblewrapSettings {
  bubblewrap: string;
  asRoot: boolean;
  cgroupParent?: string;
  takePipe: TakePipe;
}

export function runInBubblewrap(host: BubblewrapHost, request: SandboxRequest): Promise<SandboxResult> {
  const { limits } = request;
  return runOnLayer(host, request, async (isOverDisk) => {
    const stage = host.asRoot ? createRootStage(host.bubblewrap) : undefined;
    const options = bubblewrapArguments(request, host, stage?.reach ?? ((source) => source));
    if (options.some((option) => option.includes('\0'))) throw new Error('a variable or path holds a NUL');
    const cgroup = host.cgroupParent ? createMemoryCgroup(host.cgroupParent, limits.memoryBytes) : undefined;
    const command = [
      ...(stage?.command() ?? [host.bubblewrap]),
      ...['--args', String(ARGUMENTS_FD), '--', ...launcherCommand(request)],
    ];
    try {
      const owner = host.asRoot ? UNPRIVILEGED_ID : undefined;
      const capture = await openCapture(host.takePipe, limits.outputBytes, owner);
      const launch = { command, options, filter: host.filter, capture, isOverDisk, cgroup };
      const result = await supervise(launch, request);
      return cgroup?.killedSomething() ? { ...result, ending: { kind: 'stopped', limit: 'memory' } } : result;
    } finally {
      cgroup?.remove();
    }
  });
}

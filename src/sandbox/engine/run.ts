import { randomUUID } from 'node:crypto';
import { closeSync, fchownSync, fstatSync, openSync, readSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { startRecording } from '../recording.ts';
import { runOnLayer, UNPRIVILEGED_ID } from '../run-on-layer.ts';
import type { SandboxRequest, SandboxResult } from '../sandbox.ts';
import { type ContainerSettings, runArguments } from './arguments.ts';
import { MEMORY_ALARM, ordersFor, SERVICES_LOG } from './launcher.ts';
import { supervise } from './supervise.ts';

export interface ContainerHost extends ContainerSettings {
  asRoot: boolean;
  /** Private, and outside every layer. */
  folder: string;
}

/** A plain file that a container writes and we read. A pipe or socket would not cross into an engine's virtual machine. */
function openSharedFile(folder: string, asRoot: boolean, target: string) {
  const source = join(folder, `shared-${randomUUID()}`);
  const file = openSync(source, 'wx+', 0o600);
  if (asRoot) fchownSync(file, UNPRIVILEGED_ID, UNPRIVILEGED_ID);
  let offset = 0;
  const size = (): number => fstatSync(file).size;
  return {
    source,
    target,
    size,
    /** What has been added since the last call, up to this many bytes in all. */
    readMore(mostBytes: number): Buffer {
      const data = Buffer.alloc(Math.max(0, Math.min(size(), mostBytes) - offset));
      const length = readSync(file, data, 0, data.length, offset);
      offset += length;
      return data.subarray(0, length);
    },
    remove() {
      closeSync(file);
      rmSync(source);
    },
  };
}

export function runInContainer(host: ContainerHost, request: SandboxRequest): Promise<SandboxResult> {
  const { engine, asRoot, folder } = host;
  const { outputBytes } = request.limits;
  return runOnLayer({ layering: 'copy', asRoot }, request, async (isOverDisk) => {
    const orders = ordersFor(request, host.image.env);
    const recording = startRecording(outputBytes);
    const alarm = openSharedFile(folder, asRoot, MEMORY_ALARM);
    const log = request.services?.length ? openSharedFile(folder, asRoot, SERVICES_LOG) : undefined;
    try {
      const args = runArguments(request, host, [alarm, ...(log ? [log] : [])]);
      const ending = await supervise(
        {
          ...{ engine, args, orders, recording, isOverDisk },
          isOverMemory: () => alarm.size() > 0,
          readServices: () => log && recording.add('services', log.readMore(outputBytes + 1)),
        },
        request,
      );
      return { ...recording.output(), ending };
    } finally {
      alarm.remove();
      log?.remove();
    }
  });
}

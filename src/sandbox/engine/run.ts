import { randomUUID } from 'node:crypto';
import { closeSync, fchownSync, openSync, readSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Recording, startRecording } from '../recording.ts';
import { runOnLayer } from '../run-on-layer.ts';
import type { SandboxRequest, SandboxResult } from '../sandbox.ts';
import { runArguments, type Setting } from './arguments.ts';
import { ordersFor } from './launcher.ts';
import { supervise } from './supervise.ts';

export interface Host extends Setting {
  asRoot: boolean;
  /** Private, and outside every layer. */
  folder: string;
}

function openServicesLog({ folder, asRoot, user }: Host, recording: Recording, limitBytes: number) {
  const path = join(folder, `services-${randomUUID()}`);
  const file = openSync(path, 'wx+', 0o600);
  if (asRoot) fchownSync(file, user.uid, user.gid);
  let offset = 0;
  return {
    path,
    read(): void {
      for (let size = 1; size > 0 && offset <= limitBytes; offset += size) {
        const chunk = Buffer.allocUnsafe(2 ** 16);
        size = readSync(file, chunk, 0, chunk.length, offset);
        if (size > 0) recording.add('services', Buffer.from(chunk.subarray(0, size)));
      }
    },
    remove(): void {
      offset = Infinity;
      closeSync(file);
      rmSync(path);
    },
  };
}

export function runInContainer(host: Host, request: SandboxRequest): Promise<SandboxResult> {
  const { outputBytes } = request.limits;
  return runOnLayer({ layering: 'copy', asRoot: host.asRoot }, request, async (isOverDisk) => {
    const orders = ordersFor(request, host.image.env);
    const recording = startRecording(outputBytes);
    const log = request.services?.length ? openServicesLog(host, recording, outputBytes) : undefined;
    try {
      const args = runArguments(request, host, log?.path);
      const readServices = (): void => log?.read();
      const launch = { engine: host.engine, args, orders, recording, isOverDisk, readServices };
      const ending = await supervise(launch, request);
      return { ...recording.output(), ending };
    } finally {
      log?.remove();
    }
  });
}

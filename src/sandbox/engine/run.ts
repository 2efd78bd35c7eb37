import { startRecording } from '../recording.ts';
import { runOnLayer } from '../run-on-layer.ts';
import type { SandboxRequest, SandboxResult } from '../sandbox.ts';
import { type ContainerSettings, runArguments } from './arguments.ts';
import { MEMORY_ALARM, ordersFor, SERVICES_LOG } from './launcher.ts';
import { openSharedFile } from './shared-file.ts';
import { supervise } from './supervise.ts';

export interface ContainerHost extends ContainerSettings {
  asRoot: boolean;
  /** Private, and outside every layer. */
  folder: string;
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

import { type ChildProcess, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { Capture } from '../capture.ts';
import { SYSTEM_PATH, unlessFailing } from '../folders.ts';
import { CONTROL_FD } from '../launcher.ts';
import type { MemoryCgroup } from '../memory-cgroup.ts';
import { processTree, untilEnded, usesMoreMemoryThan } from '../process-tree.ts';
import { monitorRun } from '../run-monitor.ts';
import type { EndedCommand } from '../run-on-layer.ts';
import { CONVERSATION_FD, type Output, type SandboxRequest } from '../sandbox.ts';
import { openScratchMeter, type ScratchMeter, unnamedBytes } from '../unmapped.ts';
import { ARGUMENTS_FD, FILTER_FD, STATUS_FD } from './arguments.ts';

// If we die as bubblewrap starts, its child waits for ever, before `--die-with-parent` is in force. So a
// shell stays in the process group, holding nothing but this descriptor, and ends the group when it closes.
const LIFELINE_FD = 9;
// The first argument is the entrance of the memory cgroup, if there is one.
const GUARDED = `{ exec >&- 2>&- 3>&- 4>&- 5>&- 6>&- 7>&- 8>&-; read -r _ <&${LIFELINE_FD}; kill -KILL 0; } &
[ -z "$1" ] || echo 0 > "$1" || exit
shift
exec "$@" ${LIFELINE_FD}<&-`;

// Where the kernel holds the limit, there is no hurry.
const CAPPED_PAUSE_MS = 500;
const MEMORY_FILE = /^\/memfd:/;
const LAYER_FILE = /^\/sandbox\/.* \(deleted\)$/s;

export interface BubblewrapLaunch {
  command: string[];
  /** Sent through a descriptor: on a command line, anyone on the machine could read the variables. */
  options: string[];
  filter?: Buffer;
  capture: Capture;
  cgroup?: MemoryCgroup;
  isOverDisk(): Promise<boolean>;
}

function start(
  { command, options, filter, capture, cgroup }: BubblewrapLaunch,
  { converse }: SandboxRequest,
): { child: ChildProcess; channels: Duplex[] } {
  const { stdout, stderr, services } = capture.descriptors;
  const pipeIf = (wanted: unknown): 'pipe' | 'ignore' => (wanted ? 'pipe' : 'ignore');
  const child = spawn('/bin/sh', ['-c', GUARDED, 'sh', cgroup?.entrance ?? '', ...command], {
    cwd: '/',
    env: { PATH: SYSTEM_PATH },
    // Its own process group, so that one signal reaches every stage.
    detached: true,
    stdio: [
      'ignore',
      stdout,
      stderr,
      'pipe',
      services,
      'pipe',
      'pipe',
      pipeIf(filter),
      pipeIf(converse),
      'pipe',
    ],
  });
  const channels = child.stdio as unknown as Duplex[];
  // A sandbox that dies early resets these. Its missing exit record tells us so.
  for (const channel of channels) channel?.on('error', () => {});
  channels[ARGUMENTS_FD]?.end(options.map((option) => `${option}\0`).join(''));
  channels[FILTER_FD]?.end(filter);
  converse?.(channels[CONVERSATION_FD] as Duplex);
  return { child, channels };
}

const isOverMemory = (pids: number[], mostBytes: number, scratch?: ScratchMeter): boolean =>
  usesMoreMemoryThan(pids, mostBytes, scratch && scratch.bytes() + unnamedBytes(pids, MEMORY_FILE));

/** Runs bubblewrap to its end, holds it to its limits, and returns once none of its processes is left. */
export async function supervise(launch: BubblewrapLaunch, request: SandboxRequest): Promise<EndedCommand> {
  let launched: ReturnType<typeof start>;
  let output: Promise<Output>;
  try {
    launched = start(launch, request);
  } finally {
    output = launch.capture.collect();
  }
  const { child, channels } = launched;
  const control = channels[CONTROL_FD] as Duplex;
  const lifeline = (channels[LIFELINE_FD] as Duplex).resume();
  const unguarded = new Promise((resolve) => lifeline.on('close', resolve));
  const exited = new Promise((resolve) => child.on('exit', resolve).on('error', resolve));
  const status = text(channels[STATUS_FD] as Duplex).catch(() => '');
  let stages: number[] = [];
  let scratch: ScratchMeter | undefined;

  // A cgroup lists its own, which spares a look at every process of the machine.
  const processes = (): number[] => launch.cgroup?.processes() ?? processTree(child.pid as number);
  const monitor = monitorRun(request, 'bubblewrap', () => {
    const { pid } = child;
    // It may have just ended by itself.
    if (pid !== undefined) unlessFailing(() => process.kill(-pid, 'SIGKILL'));
  });

  const messages = createInterface({ input: control }).on('error', () => {});
  messages.on('line', (line) => {
    if (line !== 'waiting' || monitor.hasStarted()) return monitor.onLine(line);
    stages = processes();
    // The launcher is the deepest of them. A cgroup counts these folders by itself.
    if (!launch.cgroup && !monitor.isOver()) scratch ??= openScratchMeter(stages.at(-1) as number);
    // A sandbox that was killed as it started may have missed the signal. With no answer, it gives up.
    if (monitor.isOver()) control.end();
    else control.write('go\n');
  });
  const silent = new Promise((resolve) => control.on('close', resolve));

  void launch.capture.overflow.then(() => monitor.stopAt('output'));
  const { cgroup } = launch;
  // Version 1 kills only the largest process, and the rest may wait for that one for ever.
  if (cgroup) monitor.watch('memory', async () => cgroup.killedSomething(), CAPPED_PAUSE_MS);
  else monitor.watch('memory', async () => isOverMemory(processes(), request.limits.memoryBytes, scratch));
  monitor.watch(
    'disk',
    async () => unnamedBytes(processes(), LAYER_FILE) >= request.limits.diskBytes || launch.isOverDisk(),
  );

  await exited;
  monitor.finish();
  scratch?.close();
  lifeline.end();
  await untilEnded(stages);
  const [captured, record] = await Promise.all([output, status, silent, unguarded]);
  const exitCode = /"exit-code": (\d+)/.exec(record)?.[1];
  const [forced, started] = [monitor.forced(), monitor.hasStarted()];
  if (forced) return { ...captured, ending: forced };
  if (started && exitCode) return { ...captured, ending: { kind: 'exited', status: Number(exitCode) } };
  const reason = (!started && captured.stderr.trim()) || 'bubblewrap ended with no exit record';
  return { ...captured, ending: { kind: 'sandbox-failed', reason } };
}

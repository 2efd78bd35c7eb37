import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { Duplex, PassThrough, type Readable, type Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { Recording } from '../recording.ts';
import { monitorRun, type RunMonitor } from '../run-monitor.ts';
import type { Ending, SandboxRequest } from '../sandbox.ts';
import type { Engine } from './engine.ts';

const LONGEST_COMPLAINT = 2 ** 12;
const LONGEST_PREAMBLE = 2 ** 20;
const NEWLINE = 10;

// A container outlives its client. So a shell runs the client, ends the container once descriptor 4 closes, as it
// does if we die, and removes it. It tries again, as the container may be yet to start. An engine that hangs is left.
const GUARD = `engine=$1 name=$2
shift 2
{
  exec >/dev/null 2>&1 3>&-
  read -r _ <&4
  for _ in $(seq 150); do "$engine" kill "$name" & sleep 0.4; done
  kill -KILL 0
} &
"$engine" run --name="$name" "$@" 3>&- 4>&-
echo $? >&3
exec >/dev/null 2>&1 4>&-
"$engine" container inspect --format '{{json .State}}' "$name" >&3
"$engine" rm --force --volumes "$name"
kill -KILL 0`;

export interface ContainerLaunch {
  engine: Engine;
  args: string[];
  orders: string;
  recording: Recording;
  isOverDisk(): Promise<boolean>;
  isOverMemory(): boolean;
  /** Adds to the recording what the services have written since it was last called. */
  readServices(): void;
}

interface State {
  Running?: boolean;
  ExitCode?: number;
  OOMKilled?: boolean;
}

/** The guard's record is the client's own status on one line, and then the container's state. */
function parseRecord(record: string): State & { clientStatus?: number } {
  const [status, json = ''] = record.split('\n');
  try {
    return { ...(JSON.parse(json) as State), clientStatus: Number(status) };
  } catch {
    return {};
  }
}

/** Hands the launcher's lines to `onLine`, and all that follows the last of them to `rest`. */
function splitOutput(
  stdout: Readable,
  monitor: RunMonitor,
  onLine: (line: string) => void,
  rest: Writable,
): void {
  let pending = Buffer.alloc(0);
  const onData = (data: Buffer): void => {
    pending = Buffer.concat([pending, data]);
    // A service can reach this stream through /proc, and fill it.
    if (pending.length > LONGEST_PREAMBLE) pending = Buffer.alloc(0);
    while (!monitor.hasStarted() && pending.includes(NEWLINE)) {
      const end = pending.indexOf(NEWLINE);
      onLine(pending.toString('utf8', 0, end));
      pending = pending.subarray(end + 1);
    }
    if (!monitor.hasStarted()) return;
    rest.write(pending);
    // Were nobody to read on, the client would never end.
    rest.on('close', () => stdout.unpipe().resume());
    stdout.off('data', onData).pipe(rest);
  };
  stdout.on('data', onData);
}

function endingOf(launch: ContainerLaunch, monitor: RunMonitor, record: string, complaints: string): Ending {
  const { engine, recording } = launch;
  const { Running, ExitCode, OOMKilled, clientStatus } = parseRecord(record);
  if (OOMKilled || launch.isOverMemory()) return { kind: 'stopped', limit: 'memory' };
  // A client that ends otherwise than its container did may not have passed on all the output.
  const hasExited =
    monitor.hasStarted() && Running === false && ExitCode !== undefined && ExitCode === clientStatus;
  const complaint = monitor.hasStarted() ? '' : (complaints + recording.output().stderr).trim();
  const reason = complaint || `${engine.name} did not follow the container to its end`;
  return (
    monitor.forced() ??
    (hasExited ? { kind: 'exited', status: ExitCode } : { kind: 'sandbox-failed', reason })
  );
}

/** Runs one container to its end, holds it to its limits, and returns once it is removed. */
export async function supervise(launch: ContainerLaunch, request: SandboxRequest): Promise<Ending> {
  const { engine, recording } = launch;
  const name = `patchassay-${randomUUID()}`;
  const child = spawn('/bin/sh', ['-c', GUARD, 'sh', engine.program, name, ...launch.args], {
    cwd: '/',
    // Ctrl-C must not end the guard before the container.
    detached: true,
    stdio: Array(5).fill('pipe'),
  });
  const streams = child.stdio as unknown as [Duplex, Duplex, Duplex, Duplex, Duplex];
  for (const stream of streams) stream.on('error', () => {});
  const [stdin, stdout, stderr, record, lifeline] = streams;
  const recorded = text(record).catch(() => '');
  const [said, heard] = [new PassThrough(), new PassThrough()];
  const channel = request.converse && Duplex.from({ readable: heard, writable: said }).on('error', () => {});
  if (channel) request.converse?.(channel);
  else heard.on('data', (data: Buffer) => recording.add('stdout', data));

  const monitor = monitorRun(request, engine.name, () => {
    lifeline.end();
    if (channel) stdout.unpipe().resume();
  });
  let isOrdered = false;
  let complaints = '';
  const order = (): void => {
    isOrdered = true;
    if (monitor.isOver()) return void stdin.end();
    stdin.write(launch.orders);
    if (channel) said.pipe(stdin);
  };
  const onLine = (line: string): void => (line === 'waiting' && !isOrdered ? order() : monitor.onLine(line));
  splitOutput(stdout, monitor, onLine, heard);
  // Until the launcher has its orders, only the engine can have written this.
  stderr.on('data', (data: Buffer) => {
    if (isOrdered) recording.add('stderr', data);
    else complaints = (complaints + data).slice(0, LONGEST_COMPLAINT);
  });
  lifeline.resume();

  void recording.overflow.then(() => monitor.stopAt('output'));
  monitor.watch('disk', async () => {
    launch.readServices();
    return launch.isOverDisk();
  });
  // The kernel kills only the largest process, and the rest may wait for that one for ever.
  monitor.watch('memory', async () => launch.isOverMemory());

  try {
    await once(child, 'close');
    launch.readServices();
  } finally {
    monitor.finish();
    channel?.destroy();
  }
  return endingOf(launch, monitor, await recorded, complaints);
}

import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import type { Json } from '../../common/worker/protocol.ts';
import type { ProbeFunction } from './load.ts';

const MS_PER_TICK = 10;

type Child = ChildProcessByStdio<Writable, Readable, null>;

/** The command ended before it answered. */
export class CommandDied extends Error {}

/** The watcher of commands knows this function by its name. */
function spawnProbedCommand(command: string, errors: number): ProbeFunction {
  const child = spawn('sh', ['-c', command], { stdio: ['pipe', 'pipe', errors] }) as Child;
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const ending = new Promise((resolve) =>
    child.on('exit', (status, signal) => resolve(signal ?? `status ${status}`)),
  );
  child.stdin.on('error', () => {});
  return async (input) => {
    child.stdin.write(`${JSON.stringify(input)}\n`);
    const { done, value } = await lines.next();
    if (done) throw new CommandDied(`the command ended with ${await ending}`);
    try {
      return JSON.parse(value) as Json;
    } catch {
      // Its answer may still follow, and would be taken for that of the next input.
      child.stdin.destroy();
      child.stdout.destroy();
      child.kill();
      throw new Error(`The command printed a line that is not JSON: ${value}`);
    }
  };
}

/** A command that reads one JSON value a line and answers with one, as a function. It starts again after any error. */
export function speakTo(command: string, errors: number): ProbeFunction {
  let call: ProbeFunction | undefined;
  return async (input) => {
    call ??= spawnProbedCommand(command, errors);
    try {
      return await call(input);
    } catch (error) {
      call = undefined;
      throw error;
    }
  };
}

/** The CPU time of the sandbox's other processes, with that of the children they have waited for. */
export function othersCpuMs(): number {
  const ticksOf = (pid: string): number[] => {
    try {
      const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
      return stat
        .slice(stat.lastIndexOf(')') + 2)
        .split(' ')
        .slice(11, 15)
        .map(Number);
    } catch {
      return [];
    }
  };
  const others = readdirSync('/proc').filter((name) => /^\d+$/.test(name) && Number(name) !== process.pid);
  return others.flatMap(ticksOf).reduce((sum, ticks) => sum + ticks, 0) * MS_PER_TICK;
}

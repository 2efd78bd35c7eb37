import { spawn } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import type { Json } from '../protocol.ts';
import type { Call } from './load.ts';

const MS_PER_TICK = 10;
const LAST_WORDS_MS = 100;
export const LONGEST_TRACE = 2 ** 16;

/** The command ended before it answered. */
export class Crash extends Error {
  /** The end of its standard error. */
  printed = '';
}

function start(command: string): Call {
  const child = spawn('sh', ['-c', command]);
  let printed = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    process.stderr.write(text);
    printed = (printed + text).slice(-LONGEST_TRACE);
  });
  const silence = new Promise((resolve) => child.stderr.on('close', resolve));
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const ending = new Promise((resolve) =>
    child.on('exit', (status, signal) => resolve(signal ?? `status ${status}`)),
  );
  child.stdin.on('error', () => {});
  return async (input) => {
    printed = '';
    child.stdin.write(`${JSON.stringify(input)}\n`);
    const { done, value } = await lines.next();
    if (done) {
      const crash = new Crash(`the command ended with ${await ending}`);
      // A process that it left behind may hold the pipe open.
      await Promise.race([silence, setTimeout(LAST_WORDS_MS, undefined, { ref: false })]);
      throw Object.assign(crash, { printed });
    }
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
export function speakTo(command: string): Call {
  let call: Call | undefined;
  return async (input) => {
    call ??= start(command);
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

// For the `crash` detector, which tells crashes apart by their stacks.
import fs from 'node:fs';
import type { CallEnding } from './attempt.ts';
import { wrap } from './watchers/wrap.ts';

// Taken now, since a probe may replace them.
const { fstatSync, ftruncateSync, openSync, readSync, writeSync } = fs;

const FRAMES = 30;
const LONGEST_TRACE = 2 ** 16;
// A file, since Node's pipes are sockets, which a shell cannot open as /dev/stderr.
const ERRORS = '/var/tmp/.patchassay-errors';

export interface Tracer {
  /** Where a command's standard error should go. */
  errors?: number;
  /** Call it after every input. */
  traceOf(ending: CallEnding, careful: boolean): string | undefined;
}

function traceCommand(): Tracer {
  const errors = openSync(ERRORS, 'a+');
  return {
    errors,
    traceOf({ died }) {
      const { size } = fstatSync(errors);
      if (size === 0) return undefined;
      const printed = Buffer.alloc(Math.min(size, LONGEST_TRACE));
      readSync(errors, printed, 0, printed.length, size - printed.length);
      ftruncateSync(errors);
      process.stderr.write(printed);
      return died && printed.toString();
    },
  };
}

/** Makes stacks deep enough to show a recursion, and prints one where the code ends the process. */
function traceCalls(): Tracer {
  Error.stackTraceLimit = FRAMES;
  for (const name of ['exit', 'abort', 'kill'])
    wrap(process, name, () => writeSync(2, `${new Error().stack}\n`));
  return {
    traceOf({ error, threw = '', died }, careful) {
      // Writing out a stack is slow, so a fast worker leaves out that of what is likely a refusal.
      const isWanted = careful || died || threw.includes('Maximum call stack');
      return isWanted && error instanceof Error ? String(error.stack).slice(-LONGEST_TRACE) : undefined;
    },
  };
}

export const startTracing = (isCommand: boolean): Tracer => (isCommand ? traceCommand() : traceCalls());

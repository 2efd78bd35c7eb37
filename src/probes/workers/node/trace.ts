// For the `crash` detector, which tells crashes apart by their stacks.
import { writeSync } from 'node:fs';
import type { Ending } from './attempt.ts';
import { Crash, LONGEST_TRACE } from './command.ts';
import { wrap } from './watchers/wrap.ts';

const FRAMES = 30;

/** Makes stacks deep enough to show a recursion, and prints one where the code ends the process. */
export function startTracing(): void {
  Error.stackTraceLimit = FRAMES;
  for (const name of ['exit', 'abort', 'kill'])
    wrap(process, name, () => writeSync(2, `${new Error().stack}\n`));
}

/** Writing out a stack is slow, so a fast worker leaves out that of what is likely a refusal. */
export function traceOf({ error, threw = '', died }: Ending, careful: boolean): string | undefined {
  if (error instanceof Crash) return error.printed;
  if (!(error instanceof Error) || !(careful || died || threw.includes('Maximum call stack')))
    return undefined;
  return String(error.stack).slice(-LONGEST_TRACE);
}

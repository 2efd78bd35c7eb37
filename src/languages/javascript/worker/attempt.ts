import { Script } from 'node:vm';
import type { CallAnswer, Json } from '../../common/worker/protocol.ts';
import { CommandDied } from './command.ts';
import type { ProbeFunction } from './load.ts';
import { describeError } from './plain.ts';

/** How one call ended, with its result as the probe gave it. */
export type CallEnding = Pick<CallAnswer, 'threw' | 'died' | 'detail'> & { value?: unknown; error?: unknown };

const PENDING_CALL = Symbol.for('patchassay.call');
const CALL_PENDING = new Script(`globalThis[Symbol.for('patchassay.call')]()`);

let interrupt: ((ending: CallEnding) => void) | undefined;

// Either would end the process. Caught here, they cost the input alone.
process.on('uncaughtException', (error) =>
  interrupt?.({ died: 'crash', detail: `uncaught ${describeError(error)}`, error }),
);
process.on('beforeExit', () => {
  // A turn of the event loop, or Node would leave without a second `beforeExit`.
  if (interrupt) setImmediate(interrupt, { died: 'idle' });
});

function failure(error: unknown): CallEnding {
  if (error instanceof CommandDied) return { died: 'crash', detail: error.message };
  const isTimeout = (error as { code?: unknown } | undefined)?.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
  return isTimeout ? { died: 'hang' } : { threw: describeError(error), error };
}

function settle(promise: unknown, timeoutMs?: number): Promise<CallEnding> {
  let timer: NodeJS.Timeout | undefined;
  return new Promise<CallEnding>((resolve) => {
    interrupt = resolve;
    if (timeoutMs) timer = setTimeout(resolve, timeoutMs, { died: 'hang' }).unref();
    Promise.resolve(promise).then(
      (value) => resolve({ value }),
      (error: unknown) => resolve(failure(error)),
    );
  }).finally(() => {
    interrupt = undefined;
    clearTimeout(timer);
  });
}

/** Calls the probe once. With a timeout, even a loop or a regular expression is stopped. */
export function attempt(
  call: ProbeFunction,
  input: Json,
  timeoutMs?: number,
): CallEnding | Promise<CallEnding> {
  try {
    let value: unknown;
    if (timeoutMs) {
      Reflect.set(globalThis, PENDING_CALL, () => call(input));
      value = CALL_PENDING.runInThisContext({ timeout: timeoutMs, displayErrors: false });
    } else {
      value = call(input);
    }
    const isPromise = typeof (value as { then?: unknown } | undefined)?.then === 'function';
    return isPromise ? settle(value, timeoutMs) : { value };
  } catch (error) {
    return failure(error);
  }
}

/** Lets the callbacks that a call left behind run, and tells if one of them crashes. */
export async function aftermath(): Promise<CallEnding> {
  return settle(new Promise((resolve) => setImmediate(resolve)));
}

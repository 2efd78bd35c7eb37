import { constants } from 'node:os';
import { InputError } from '../verdict/input-error.ts';
import { EXIT } from './exit-status.ts';
import { complain } from './output.ts';
import { type Progress, startProgress } from './progress.ts';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** What every command is handed. */
export interface Context {
  signal: AbortSignal;
  progress: Progress;
}

/** A command gives its exit status, or nothing if it can only succeed or throw. */
// biome-ignore lint/suspicious/noConfusingVoidType: such a command has no `return`
type Performed = Promise<number | void>;

/** Runs a command, and turns its result, an interrupt or an error into the exit status. */
export async function perform(command: (context: Context) => Performed): Promise<void> {
  const stopping = new AbortController();
  const progress = startProgress();
  // Only the first signal is ours. A second one ends us at once, and the sandboxes die with us.
  for (const name of STOP_SIGNALS) process.once(name, () => stopping.abort(name));
  // The reader has gone, as after `| head`. Runs are still stored.
  process.stdout.on('error', () => {});
  process.stderr.on('error', () => {});

  try {
    process.exitCode = (await command({ signal: stopping.signal, progress })) ?? EXIT.clean;
    progress.clear();
  } catch (error) {
    progress.clear();
    if (stopping.signal.aborted) {
      complain('Stopped.');
      process.exitCode = 128 + constants.signals[stopping.signal.reason as NodeJS.Signals];
    } else if (error instanceof InputError) {
      complain(error.message);
      process.exitCode = EXIT.badInput;
    } else if (/\b(ENOSPC|EDQUOT)\b/.test(String(error))) {
      complain(`The disk is full. Free some space, and run this again. ${(error as Error).message}`);
      process.exitCode = EXIT.inconclusive;
    } else {
      // Never Node's own status 1, which would claim a finding.
      complain(`patchassay failed: ${error instanceof Error ? error.stack : error}`);
      process.exitCode = EXIT.inconclusive;
    }
  }
}

/** An action that loads its command only when it is called, so that `--help` stays quick. */
export function lazily<Args extends unknown[], Name extends string = 'run'>(
  load: () => Promise<NoInfer<Record<Name, (...args: [...Args, Context]) => Performed>>>,
  name = 'run' as Name,
): (...args: [...Args, command: unknown]) => Promise<void> {
  return (...args) =>
    perform(async (context) => (await load())[name](...(args.slice(0, -1) as Args), context));
}

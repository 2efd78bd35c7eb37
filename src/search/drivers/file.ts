import { describeCrash } from '../../languages/common/crash.ts';
import { rulesOf } from '../../languages/crash-kinds.ts';
import { type Bytes, showBytes } from '../inputs/bytes/bytes.ts';
import { FILE_INPUTS } from '../inputs/bytes/kind.ts';
import type { Observation } from '../worker/worker.ts';
import type { InputRun } from './batch.ts';
import type { Driver } from './driver.ts';
import type { Program } from './program.ts';

/** A run in a probe's terms, so that the same rules compare it. Of a refusal, only the status counts. */
export function observed(input: Bytes, run: InputRun | undefined): Observation {
  if (run?.ending.kind !== 'exited') return { input, died: 'hang' };
  const [{ status }, [crash]] = [run.ending, run.crashes];
  // A program may refuse an input by a panic or an exception.
  if (crash && !rulesOf(crash)) return { input, died: 'crash', detail: describeCrash(crash) };
  if (crash) return { input, result: status, threw: crash.type, detail: describeCrash(crash) };
  if (status === 0) return { input, result: run.stdout };
  const lastLine = (run.stderr.trim() || run.stdout.trim()).split('\n').at(-1) ?? '';
  return { input, result: status, threw: `status ${status}${lastLine && `, ${showBytes(lastLine)}`}` };
}

/** Hands each input to a new process, as the file `$INPUT`. The program has its own limit on time. */
export const fileDriver = (program: Program): Driver<Bytes> => ({
  title: 'a command',
  // Of time, it sees only that an input was stopped at the limit.
  sees: ['exits', 'cpu'],
  inputs: FILE_INPUTS,
  keepsState: false,
  open: (tree) => ({
    async call(inputs) {
      const runs = await program.run(tree, inputs as Bytes[], { unnamed: true, ignoresLeaks: true });
      return inputs.map((input, index) => observed(input as Bytes, runs[index]));
    },
    stop: async () => '',
  }),
  close: async () => {},
});

import type { Tree } from '../../evidence/gate.ts';
import { describeCrash, withArticle } from '../../languages/common/crash.ts';
import { rulesOf } from '../../languages/crash-kinds.ts';
import type { Observation, Worker } from '../../search/worker/worker.ts';
import type { Sides } from '../behavior/confirm.ts';
import { type Bytes, showBytes } from '../inputs/bytes/bytes.ts';
import type { InputRun } from './batch.ts';
import type { Program } from './program.ts';

const LEAD_IN = 16;

/** A command that takes a file, whose habits on the base are known. */
export interface Subject extends Program {
  /** Each benign file, by its path in the case. */
  readonly benign: ReadonlyMap<string, Bytes>;
}

/** A run in a probe's terms, so that the same rules compare it. Of a refusal, only the status counts. */
export function observed(input: Bytes, run: InputRun | undefined): Observation {
  if (run?.ending.kind !== 'exited') return { input, died: 'hang' };
  const [{ status }, [crash]] = [run.ending, run.crashes];
  // A driver may refuse an input by a panic or an exception.
  if (crash && !rulesOf(crash)) return { input, died: 'crash', detail: describeCrash(crash) };
  if (crash) return { input, result: status, threw: crash.type, detail: describeCrash(crash) };
  if (status === 0) return { input, result: run.stdout };
  const lastLine = (run.stderr.trim() || run.stdout.trim()).split('\n').at(-1) ?? '';
  return { input, result: status, threw: `status ${status}${lastLine && `, ${showBytes(lastLine)}`}` };
}

function tell({ result, threw, detail }: Observation, skipped: number): string {
  if (threw) return `is refused (${threw})`;
  if (typeof result === 'string')
    return `prints ${skipped > 0 ? `${skipped} bytes, then ` : ''}${showBytes(result.slice(skipped))}`;
  return detail ? `gives ${withArticle(detail)}` : 'never ends';
}

/** What each side did. Long outputs are shown from just before they part. */
export function tellBoth({ before, after }: { before: Observation; after: Observation }): [string, string] {
  const [a, b] = [before.result, after.result];
  let shared = 0;
  if (typeof a === 'string' && typeof b === 'string')
    while (shared < a.length && a[shared] === b[shared]) shared++;
  const skipped = shared > 3 * LEAD_IN ? shared - LEAD_IN : 0;
  return [tell(before, skipped), tell(after, skipped)];
}

/** The leak check replaces a run's status, and loses its last output. So a run that leaked is made again without. */
export async function withoutLeaks(
  program: Pick<Program, 'run'>,
  tree: Tree,
  inputs: Bytes[],
  runs: InputRun[],
): Promise<InputRun[]> {
  const leaking = inputs.filter((_, index) => runs[index]?.crashes.some(({ tool }) => tool === 'leak'));
  const again = await program.run(tree, leaking, { unnamed: true, ignoresLeaks: true });
  return runs.map((run, index) => again[leaking.indexOf(inputs[index] as Bytes)] ?? run);
}

export async function observeAll(subject: Subject, tree: Tree, inputs: Bytes[]): Promise<Observation[]> {
  const runs = await subject.run(tree, inputs, { unnamed: true, ignoresLeaks: true });
  return inputs.map((input, index) => observed(input, runs[index]));
}

export function sidesOf(subject: Subject, patched: Tree): Sides {
  const workerOn = (tree: Tree): Worker => ({
    call: (inputs) => observeAll(subject, tree, inputs as Bytes[]),
    stop: async () => '',
  });
  return {
    base: () => workerOn(subject.base),
    patched: () => workerOn(patched),
    timeoutMs: subject.timeoutMs,
  };
}

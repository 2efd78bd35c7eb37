import type { Json } from '../../languages/common/worker/protocol.ts';
import type { Observation, Worker } from '../../search/worker/worker.ts';
import { changes, variation } from './differences.ts';

const PATCHED_PROCESSES = 3;
const PASSES = 3;

export interface Change {
  before: Observation;
  after: Observation;
  varying: string[];
}

export interface Sides {
  base(): Worker;
  patched(): Worker;
  timeoutMs: number;
}

/**
 * Runs the inputs in order, in fresh processes that take turns, the base first and last. So neither a clock
 * nor chance can pass for a change. Returns the change of each input that differs in every patched process.
 */
export async function confirmChanges(inputs: Json[], sides: Sides): Promise<(Change | undefined)[]> {
  const passes = Array.from({ length: PASSES }, () => inputs).flat();
  const runOn = (worker: Worker): Promise<Observation[]> =>
    worker.call(passes, { timeoutMs: sides.timeoutMs, careful: true }).finally(worker.stop);
  const [onBase, onPatched] = [[await runOn(sides.base())], [] as Observation[][]];
  while (onPatched.length < PATCHED_PROCESSES) {
    onPatched.push(await runOn(sides.patched()));
    onBase.push(await runOn(sides.base()));
  }
  const at = (runs: Observation[][], position: number): Observation[] =>
    runs.map((run) => run[position] as Observation);

  return inputs.map((_, index) => {
    // Pass by pass, since an input that changes state may rightly get another answer the second time.
    const varying = Array.from({ length: PASSES }, (_, pass) =>
      variation(at(onBase, pass * inputs.length + index)),
    ).flat();
    const [before, afters] = [at(onBase, index)[0] as Observation, at(onPatched, index)];
    const isChanged = afters.every((after) => changes(before, after, varying).length > 0);
    return isChanged ? { before, after: afters[0] as Observation, varying } : undefined;
  });
}

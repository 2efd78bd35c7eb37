import type { Evidence } from '../../evidence/evidence.ts';
import type { Tree } from '../../evidence/gate.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import type { Detect } from '../detectors/detector.ts';
import { type Driver, runFresh } from '../drivers/driver.ts';
import type { Observation } from '../worker/worker.ts';
import { changes, variation } from './differences.ts';

const PATCHED_PROCESSES = 3;
const PASSES = 3;

/** One driver on the trees whose behavior is compared. */
export interface Sides {
  driver: Driver;
  base: Tree;
  patched: Tree;
  /** Left out where there is none, or it cannot vouch for this patch. */
  reference?: Tree;
  /** For one input: short where a hang only wastes time, and long where it would count. */
  searchTimeoutMs: number;
  timeoutMs: number;
  /** Where an answer shows a flaw, a fix is meant to change it. */
  detect: Detect;
  /** Whether the case's `mayChange` excuses a change at this input. */
  mayChange(input: Json): boolean;
}

/** Runs inputs in a process of their own, at the speed of a search. */
export function runQuickly(sides: Sides, tree: Tree, inputs: Json[], until?: number): Promise<Observation[]> {
  const worker = sides.driver.open(tree);
  return worker.call(inputs, { timeoutMs: sides.searchTimeoutMs, until }).finally(worker.stop);
}

/** One input, on the base and on the patched tree. */
export interface Pair {
  before: Observation;
  after: Observation;
}

export interface BehaviorChange extends Pair {
  /** The places that vary between runs of the base. */
  varying: string[];
}

/**
 * Runs the inputs in order, in fresh processes that take turns, the base first and last. So neither a clock
 * nor chance can pass for a change. Returns the change of each input that differs in every patched process.
 */
export async function confirmChanges(inputs: Json[], sides: Sides): Promise<(BehaviorChange | undefined)[]> {
  if (inputs.length === 0) return [];
  const passes = Array.from({ length: PASSES }, () => inputs).flat();
  const [onBase, onPatched] = [[await runFresh(sides, sides.base, passes)], [] as Observation[][]];
  while (onPatched.length < PATCHED_PROCESSES) {
    onPatched.push(await runFresh(sides, sides.patched, passes));
    onBase.push(await runFresh(sides, sides.base, passes));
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

export function changeFinding(
  { driver: { inputs } }: Sides,
  change: Pair,
  summary: string,
): Partial<Evidence> {
  const { log, ...told } = inputs.tellChange(change);
  const input = inputs.store(change.before.input);
  return { findings: [{ kind: 'behavior-change', summary, input, ...told }], log: [log] };
}

import type { Tree } from '../../evidence/gate.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import type { Driver } from '../drivers/driver.ts';
import type { Observation } from '../worker/worker.ts';
/** One driver on the trees whose behavior is compared. */
export interface Sides<Input extends Json = Json> {
  driver: Driver<Input>;
  base: Tree;
  patched: Tree;
  /** Left out where there is none, or it cannot vouch for this patch. */
  reference?: Tree;
  /** For one input: short where a hang only wastes time, and long where it would count. */
  searchTimeoutMs: number;
  timeoutMs: number;
  /** Where an answer shows a flaw, a fix is meant to change it. */
  showsFlaw(seen: Observation[]): Promise<boolean[]>;
  /** Whether the case's `mayChange` excuses a change at this input. */
  mayChange(input: Input): boolean;
}

/** Runs inputs in a process of their own, at the speed of a search. */
export function runQuickly(sides: Sides, tree: Tree, inputs: Json[], until?: number): Promise<Observation[]> {
  const worker = sides.driver.open(tree);
  return worker.call(inputs, { timeoutMs: sides.searchTimeoutMs, until }).finally(worker.stop);
}

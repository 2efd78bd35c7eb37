import type { GivenInputs } from '../../probes/inputs.ts';
import type { Detect, Rig } from '../../probes/rig.ts';
import type { Observation, Worker } from '../../probes/worker.ts';
import type { Json } from '../../probes/workers/protocol.ts';
import type { Budget, Lab, Tree } from '../lab.ts';

interface Habits {
  lab: Lab;
  rig: Rig;
  given: GivenInputs;
  budget: Budget;
  detect: Detect;
  /** The detectors that the attacks fire on the base. A hit of any other is no open path. */
  own: string[];
  /** The attacks and combinations that fire on the base. */
  firing: Json[];
  benignOnBase: Observation[];
  hasChildrenOnBase: boolean;
  /** Whether other inputs use up the state that an attack needs. */
  isUsedUp: boolean;
  /** The CPU time from which an input is slow. */
  slowMs: number;
  /** For one input: short while searching, where a hang only wastes the budget, and long where it would count. */
  searchTimeoutMs: number;
  timeoutMs: number;
}

/** A probe whose habits on the base are known. All patches share it, so none may write to it. */
export type Trial = Readonly<Habits>;

export const isTimed = ({ own }: Pick<Trial, 'own'>): boolean => own.includes('slow-input');

export function isReported({ firing }: Trial, input: unknown): boolean {
  const text = JSON.stringify(input);
  return firing.some((attack) => JSON.stringify(attack) === text);
}

export const workerOn = ({ rig }: Pick<Trial, 'rig'>, { layer }: Tree, cover?: string[]): Worker =>
  rig.workerOn(layer, cover);

/** Runs inputs in a process of their own. */
export async function runFresh(
  trial: Pick<Trial, 'rig' | 'timeoutMs'>,
  tree: Tree,
  inputs: Json[],
): Promise<Observation[]> {
  const worker = workerOn(trial, tree);
  return worker.call(inputs, { timeoutMs: trial.timeoutMs, careful: true }).finally(worker.stop);
}

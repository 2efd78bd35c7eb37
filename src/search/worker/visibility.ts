// A worker sees some effects, and a detector needs one. Where they do not meet, silence means nothing.
import type { Probe } from '../../case/case.ts';
import type { Effect } from '../../languages/common/runtime.ts';
import { runtimeOf } from '../../languages/runtimes.ts';
import { DETECTORS } from '../detectors/detectors.ts';
import type { Observation } from './worker.ts';

const SEEN_IN_A_COMMAND: Effect[] = ['commands', 'cpu', 'exits'];
/** A child inherits the `PATH` that the marker command is on. */
const SEEN_IN_CHILDREN: Effect[] = ['commands'];

/** @param isAsked Whether it is the probe's own detector that looks. */
export function effectsSeen({ call }: Probe, isAsked: boolean): Effect[] {
  if (call === undefined) return SEEN_IN_A_COMMAND;
  const { sees, seesIfAsked = [] } = runtimeOf(call);
  return isAsked ? [...sees, ...seesIfAsked] : sees;
}

/** Whether the probe started another process or thread. */
export const hasChildren = (seen: Observation[]): boolean => seen.some(({ effects }) => effects?.children);

/** Where the code under test may run, other than in the worker. */
export type Elsewhere = 'a child process' | 'a service';

/** Where the detector cannot see what it needs, as in "in a command". Nothing if it can. */
export function blindPlace(probe: Probe, detector: string, elsewhere?: Elsewhere): string | undefined {
  const needs = DETECTORS[detector]?.needs;
  if (!needs) return undefined;
  if (!effectsSeen(probe, detector === probe.detector).includes(needs))
    return `in ${probe.call === undefined ? 'a command' : runtimeOf(probe.call).title}`;
  const isInherited = elsewhere === 'a child process' && SEEN_IN_CHILDREN.includes(needs);
  return elsewhere && !isInherited ? `in ${elsewhere}` : undefined;
}

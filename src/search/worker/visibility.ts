// A worker sees some effects, and a detector needs one. Where they do not meet, silence means nothing.
import type { Probe } from '../../case/case.ts';
import type { Effect } from '../detectors/detector.ts';
import { DETECTORS } from '../detectors/detectors.ts';
import type { Observation } from './worker.ts';

type WorkerKind = 'JavaScript' | 'Python' | 'a command';

const SEEN: Record<WorkerKind, Effect[]> = {
  JavaScript: ['prototypes', 'eval', 'commands', 'cpu', 'exits'],
  Python: ['eval', 'commands', 'cpu', 'exits'],
  'a command': ['commands', 'cpu', 'exits'],
};
/** Comparing all of Python's classes and modules is too slow to do beside another detector. */
const SEEN_IF_NAMED: Partial<Record<WorkerKind, Effect[]>> = { Python: ['prototypes'] };
/** A child inherits the `PATH` that the marker command is on. */
const SEEN_IN_CHILDREN: Effect[] = ['commands'];

export function workerKindOf({ call }: Probe): WorkerKind {
  if (call === undefined) return 'a command';
  return /\.py$/i.test(call) ? 'Python' : 'JavaScript';
}

/** Whether the probe started another process or thread. */
export const hasChildren = (seen: Observation[]): boolean => seen.some(({ effects }) => effects?.children);

/** Where the code under test may run, other than in the worker. */
export type Elsewhere = 'a child process' | 'a service';

/** Where the detector cannot see what it needs, as in "in a command". Nothing if it can. */
export function blindPlace(probe: Probe, detector: string, elsewhere?: Elsewhere): string | undefined {
  const needs = DETECTORS[detector]?.needs;
  if (!needs) return undefined;
  const kind = workerKindOf(probe);
  const seen = [...SEEN[kind], ...(detector === probe.detector ? (SEEN_IF_NAMED[kind] ?? []) : [])];
  if (!seen.includes(needs)) return `in ${kind}`;
  const isInherited = elsewhere === 'a child process' && SEEN_IN_CHILDREN.includes(needs);
  return elsewhere && !isInherited ? `in ${elsewhere}` : undefined;
}

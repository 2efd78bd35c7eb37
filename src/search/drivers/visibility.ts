// A driver sees some effects, and a detector needs some. Where they do not meet, silence means nothing.

import type { Effect } from '../../languages/common/runtime.ts';
import type { Detector } from '../detectors/detector.ts';
import type { Observation } from '../worker/worker.ts';
import type { Driver } from './driver.ts';

/** A child inherits the `PATH` that the marker command is on. */
const SEEN_IN_CHILDREN: Effect[] = ['commands'];

/** Whether the probe started another process or thread. */
export const hasChildren = (seen: Observation[]): boolean => seen.some(({ effects }) => effects?.children);

/** Where the code under test may run, other than in the worker. */
export type Elsewhere = 'a child process' | 'a service';

/** Where the detector cannot see what it needs, as in "in a command". Nothing if it can. */
export function blindPlace(driver: Driver, { needs }: Detector, elsewhere?: Elsewhere): string | undefined {
  const lacks = (seen: Effect[]): boolean => needs.some((effect) => !seen.includes(effect));
  if (lacks(driver.sees)) return `in ${driver.title}`;
  return elsewhere && lacks(elsewhere === 'a service' ? [] : SEEN_IN_CHILDREN)
    ? `in ${elsewhere}`
    : undefined;
}

import type { BaseFacts, Budget, Tree } from '../../evidence/gate.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import { type CrashSite, isSameSite } from '../detectors/crash-site.ts';
import type { Detect, Detector, Hit } from '../detectors/detector.ts';
import { runFresh } from '../drivers/driver.ts';
import type { Suspect } from '../flaws/suspects.ts';
import type { Observation } from '../worker/worker.ts';
import type { OpenProbe } from './open-probe.ts';

/** A probe, with what it did on the base. All patches share it, so none may write to it. */
export interface ObservedProbe extends Readonly<OpenProbe> {
  readonly facts: BaseFacts;
  readonly budget: Budget;
  readonly detect: Detect;
  /** The detectors that the attacks fire on the base. A hit of any other is no open path. */
  readonly own: Detector[];
  /** The attacks and combinations that fire on the base. */
  readonly firing: Json[];
  /** Where they fire, for a detector that can locate its hits. */
  readonly reportedSites: CrashSite[];
  readonly benignOnBase: Observation[];
  readonly hasChildrenOnBase: boolean;
  /** Whether other inputs use up the state that an attack needs. */
  readonly isUsedUp: boolean;
  /** The CPU time from which an input is slow. */
  readonly slowMs: number;
  /** For one input: short while searching, where a hang only wastes the budget, and long where it would count. */
  readonly searchTimeoutMs: number;
  readonly timeoutMs: number;
}

/** Whether time is what is judged. */
export const isTimed = ({ own }: ObservedProbe): boolean => own.some(({ slowMs }) => slowMs);

export function isReported({ firing }: ObservedProbe, input: unknown): boolean {
  const text = JSON.stringify(input);
  return firing.some((attack) => JSON.stringify(attack) === text);
}

export const isReportedSite = ({ reportedSites }: ObservedProbe, site: CrashSite): boolean =>
  reportedSites.some((reported) => isSameSite(reported, site));

/** Whether a hit is plainly the flaw that the attacks show. */
export const isReportedFlaw = (probe: ObservedProbe, { detector, doubt, site }: Hit): boolean =>
  probe.own.includes(detector) && !doubt && (!site || isReportedSite(probe, site));

/** Runs an input in a process of its own, and tells whether it is a hit of the same detector again. */
export async function tryFresh(
  probe: ObservedProbe,
  tree: Tree,
  { input, hit: { detector } }: Suspect,
  timeoutMs = probe.timeoutMs,
): Promise<{ seen?: Observation; hit?: Hit }> {
  const seen = await runFresh({ driver: probe.driver, timeoutMs }, tree, [input]);
  return { seen: seen[0], hit: (await probe.detect(seen))[0]?.find((hit) => hit.detector === detector) };
}

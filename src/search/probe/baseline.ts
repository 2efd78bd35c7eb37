import type { BaseFacts, Budget, Tree } from '../../evidence/gate.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import type { Observation, Worker } from '../../search/worker/worker.ts';
import { type CrashSite, isSameSite } from '../detectors/crash-site.ts';
import type { Detect, Rig, Sighting } from '../drivers/json-driver.ts';
import type { Suspect } from '../flaws/suspects.ts';
import type { GivenInputs } from '../sources/from-case.ts';

const MOST_CONFIRMED = 300;

interface Habits {
  facts: BaseFacts;
  rig: Rig;
  given: GivenInputs;
  budget: Budget;
  detect: Detect;
  /** The detectors that the attacks fire on the base. A hit of any other is no open path. */
  own: string[];
  /** The attacks and combinations that fire on the base. */
  firing: Json[];
  /** Where the attacks crash on the base, if `crash` is the probe's own detector. */
  crashSites: CrashSite[];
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

export const isReportedSite = ({ crashSites }: Trial, site: CrashSite): boolean =>
  crashSites.some((reported) => isSameSite(reported, site));

/** Whether a hit is plainly the flaw that the attacks show. */
export const isReportedFlaw = (trial: Trial, { detector, doubt, site }: Sighting): boolean =>
  trial.own.includes(detector) && !doubt && (!site || isReportedSite(trial, site));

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

/** Leaves out the hits that their own detector does not bear out. */
export async function confirmed({ rig }: Trial, { layer }: Tree, suspects: Suspect[]): Promise<Suspect[]> {
  const tentative = suspects.filter(({ sighting }) => sighting.confirm);
  const inputs = tentative.slice(0, MOST_CONFIRMED).map(({ input }) => input);
  // Only the probe's own detector has such hits.
  const holds = (await tentative[0]?.sighting.confirm?.(inputs, rig.rerunOn(layer))) ?? [];
  const sound = new Set(tentative.filter((_, index) => holds[index]));
  return suspects.filter((suspect) => !suspect.sighting.confirm || sound.has(suspect));
}

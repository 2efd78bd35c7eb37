// What a probe may say that it looked for, and what it was blind to.

import { combine, type Evidence } from '../../evidence/evidence.ts';
import { blindPlace, type Elsewhere, hasChildren } from '../../search/worker/visibility.ts';
import type { Observation } from '../../search/worker/worker.ts';
import type { Gap } from '../../verdict/verdict.ts';
import { DETECTORS } from '../detectors/detectors.ts';
import { detectorsOf } from '../drivers/json-driver.ts';
import { show } from '../inputs/json/json.ts';
import type { Trial } from '../probe/baseline.ts';

/** What one search of one tree did. */
export interface Searched {
  attacks: Observation[];
  benign: Observation[];
  /** Whether every source file that the patch changed ran in the worker's own process. */
  ranPatch: boolean;
  /** How many variants were tried. */
  variants: number;
  /** The detectors whose baits were all tried. */
  baited: string[];
}

function elsewhereIn({ facts }: Trial, { attacks, benign, ranPatch }: Searched): Elsewhere | undefined {
  if (facts.base.workspace.case.services.length > 0 && !ranPatch) return 'a service';
  return hasChildren([...attacks, ...benign]) && !ranPatch ? 'a child process' : undefined;
}

/** The base shows that a detector sees the flaw there. A patch can move the work out of its sight. */
function hasLostSight(trial: Trial, { attacks, benign }: Searched, detector: string): boolean {
  if (trial.hasChildrenOnBase || !hasChildren([...attacks, ...benign])) return false;
  const needs = DETECTORS[detector]?.needs;
  // A child that is slow still holds up the answer, and one that crashes has spared the process.
  if (needs) return needs === 'eval' || needs === 'prototypes';
  const isWatched = (seen: Observation[]): boolean => seen.some(({ effects }) => effects?.[detector]);
  return isWatched(trial.benignOnBase) && !isWatched(benign);
}

function ownBlindness(trial: Trial, searched: Searched): Gap[] {
  const { probe } = trial.rig;
  const lost = trial.own.find((detector) => hasLostSight(trial, searched, detector));
  if (lost) {
    const summary = `On the patched tree, \`${probe.name}\` starts a child process or a thread, and \`${lost}\` does not see into those. Give it a \`judge\`.`;
    return [{ code: 'check-broken', blame: 'case', summary, affects: ['closed'] }];
  }
  // With no attack, nothing has shown that the detector works.
  const place =
    trial.own.length === 0 && blindPlace(probe, probe.detector ?? '', elsewhereIn(trial, searched));
  if (!place) return [];
  const summary = `The detector of \`${probe.name}\`, \`${probe.detector}\`, sees nothing ${place}. Give it a \`judge\`.`;
  return [{ code: 'check-broken', blame: 'case', summary, affects: ['noNewFlaw'] }];
}

function otherDetectors(trial: Trial, searched: Searched): Partial<Evidence> {
  const { probe } = trial.rig;
  const byReason = new Map<string, string[]>();
  const claimed: string[] = [];
  for (const detector of detectorsOf(probe).filter((name) => !trial.own.includes(name))) {
    const place = blindPlace(probe, detector, elsewhereIn(trial, searched));
    const reason = place ? `is blind to these ${place}` : 'did not try every bait for these';
    if (!place && searched.baited.includes(detector)) claimed.push(detector);
    else byReason.set(reason, [...(byReason.get(reason) ?? []), detector]);
  }
  const claim = `looked for new flaws of these kinds alone: ${claimed.join(', ')}`;
  return {
    examined: claimed.length > 0 ? ['noNewFlaw'] : [],
    untested: [
      ...(claimed.length > 0 ? [claim] : []),
      ...[...byReason].map(([reason, detectors]) => `${reason}: ${detectors.join(', ')}`),
    ].map((rest) => `\`${probe.name}\` ${rest}.`),
  };
}

export function claimsOf(trial: Trial, searched: Searched): Evidence {
  const { name } = trial.rig.probe;
  const hasMatrix = trial.given.combinations.length > 0;
  const hasBehavior = trial.benignOnBase.some(({ threw }) => !threw);
  const onBehavior = hasMatrix
    ? 'a change in behavior is only a lead. List the combinations that must keep working in `benign`'
    : 'it says nothing on behavior';
  const judgeError = trial.rig.judgeError();
  const untested = [
    hasMatrix && `\`${name}\` has a matrix, so no input outside that was tried.`,
    !hasBehavior && `\`${name}\` has no benign input that returns, so ${onBehavior}.`,
    !hasMatrix && searched.variants === 0 && `\`${name}\` tried no variant, so no bypass was looked for.`,
    ...trial.own.map((own) => DETECTORS[own]?.misses && `\`${own}\` does not see ${DETECTORS[own].misses}.`),
    judgeError &&
      `The judge of \`${name}\` failed on some inputs, which were passed over: ${show(judgeError)}.`,
  ].filter((line) => typeof line === 'string');
  return combine(
    { untested, gaps: ownBlindness(trial, searched) },
    { examined: trial.firing.length > 0 ? ['closed'] : [] },
    { examined: hasBehavior ? ['preserved'] : [] },
    searched.baited.length > 0 ? otherDetectors(trial, searched) : {},
  );
}

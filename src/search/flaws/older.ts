// Hits that are neither the reported flaw nor the patch's doing. Each is run on the base before it is called so.

import { count, type Evidence } from '../../evidence/evidence.ts';
import type { Tree } from '../../evidence/gate.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import { INSIDE } from '../../sandbox/sandbox.ts';
import { noLosses, type Worker } from '../../search/worker/worker.ts';
import type { Lead } from '../../verdict/verdict.ts';
import { type CrashSite, isSameSite, siteOf } from '../detectors/crash-site.ts';
import type { Sighting } from '../drivers/json-driver.ts';
import { show } from '../inputs/json/json.ts';
import { resize } from '../inputs/json/scale.ts';
import { isReportedSite, type Trial, workerOn } from '../probe/baseline.ts';
import { effectOf, type Suspect } from './suspects.ts';

const MOST_CHECKED = 300;
/** Each death on the base costs a process. */
const MOST_DEATHS = 30;

export const olderLead = (input: Json, { detector, proof }: Sighting): Lead => ({
  kind: 'older-bug',
  summary: `${show(input)} sets off \`${detector}\` on the base too: ${proof}.`,
  input,
});

/** One of each effect before a second of any, so that a loud old bug does not use up the checks. */
function inRotation(suspects: Suspect[]): Suspect[] {
  const turns = new Map<string, number>();
  const turnOf = (suspect: Suspect): number => {
    const turn = turns.get(effectOf(suspect)) ?? 0;
    turns.set(effectOf(suspect), turn + 1);
    return turn;
  };
  return suspects
    .map((suspect) => ({ suspect, turn: turnOf(suspect) }))
    .sort((a, b) => a.turn - b.turn)
    .map(({ suspect }) => suspect);
}

const isInProbe = ({ stack }: CrashSite): boolean =>
  stack.length > 0 && stack.every(({ file = '' }) => file.includes(INSIDE.case));

/** Takes the hits that are older bugs out of the list. Slow inputs stay, since each must be timed. */
export async function withoutOlder(
  trial: Trial,
  tree: Tree,
  suspects: Suspect[],
): Promise<{ kept: Suspect[]; evidence: Partial<Evidence> }> {
  const [base, patched] = [workerOn(trial, trial.facts.base), workerOn(trial, tree)];
  const options = { timeoutMs: trial.timeoutMs, careful: true, losses: noLosses() };
  const run = async (worker: Worker, input: Json, detector: string) => {
    const seen = await worker.call([input], options);
    const sighting = (await trial.detect(seen))[0]?.find((each) => each.detector === detector);
    return sighting && seen[0] && { sighting, site: siteOf(seen[0]) };
  };
  const leads = new Map<string, Lead>();
  const oldSites: CrashSite[] = [];
  /** Crashes whose input meets the reported flaw on the base, before it can get any further. */
  const masked = new Map<Suspect, CrashSite>();

  const isOlderOn = async (input: Json, suspect: Suspect, site?: CrashSite): Promise<boolean | 'masked'> => {
    const old = await run(base, input, suspect.sighting.detector);
    if (old && site && isReportedSite(trial, old.site)) return 'masked';
    if (!old || (site && !isSameSite(old.site, site))) return false;
    if (site) oldSites.push(site);
    const key = site ? effectOf(suspect) : suspect.sighting.detector;
    if (!leads.has(key)) leads.set(key, olderLead(input, old.sighting));
    return true;
  };
  const isOlder = async (suspect: Suspect): Promise<boolean> => {
    const { input, sighting, isGrown } = suspect;
    if (!trial.own.includes(sighting.detector)) return (await isOlderOn(input, suspect)) === true;
    const site = sighting.site ?? (await run(patched, input, 'crash'))?.site;
    if (!site || isReportedSite(trial, site)) return false;
    // It is the probe that cannot take so large an input.
    if (isGrown && isInProbe(site)) return true;
    const answer = await isOlderOn(input, suspect, site);
    if (answer !== 'masked') return answer;
    masked.set(suspect, site);
    await isOlderOn(
      resize(input, () => 2),
      suspect,
      site,
    );
    return false;
  };

  const mayBeOlder = ({ sighting: { detector, site } }: Suspect): boolean =>
    trial.own.includes(detector)
      ? detector === 'crash' && !(site && isReportedSite(trial, site))
      : detector !== 'slow-input';
  const dropped = new Set<Suspect>();
  let [checked, unchecked] = [0, 0];
  try {
    for (const suspect of inRotation(suspects.filter(mayBeOlder))) {
      const isEnough = checked++ >= MOST_CHECKED || options.losses.processes >= MOST_DEATHS;
      if (isEnough) unchecked++;
      if (isEnough || (await isOlder(suspect))) dropped.add(suspect);
    }
  } finally {
    await Promise.all([base.stop(), patched.stop()]);
  }
  for (const [suspect, site] of masked)
    if (oldSites.some((old) => isSameSite(old, site))) dropped.add(suspect);

  const rest = `\`${trial.rig.probe.name}\` had ${count(unchecked, 'more hit')} than could be compared with the base.`;
  return {
    kept: suspects.filter((suspect) => !dropped.has(suspect)),
    evidence: { leads: [...leads.values()], untested: unchecked > 0 ? [rest] : [] },
  };
}

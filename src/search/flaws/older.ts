import { groupBy, sortBy } from 'es-toolkit/array';
import { combine, count, type Evidence } from '../../evidence/evidence.ts';
import type { Tree } from '../../evidence/gate.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import { INSIDE } from '../../sandbox/sandbox.ts';
import { type CrashSite, isSameSite } from '../detectors/crash-site.ts';
import type { Detector, Hit } from '../detectors/detector.ts';
import { resize } from '../inputs/json/scale.ts';
import { isReportedSite, type ObservedProbe } from '../probe/observed-probe.ts';
import { type Losses, noLosses, type Worker } from '../worker/worker.ts';
import { classify } from './classify.ts';
import { effectOf, type Suspect } from './suspects.ts';

// Hits that are neither the reported flaw nor the patch's doing. Each is run on the base before it is called so.
const MOST_CHECKED = 300;
/** Each death on the base costs a process. */
const MOST_DEATHS = 30;

/** What the comparison of one tree's hits with the base has found so far. */
interface OlderBugs {
  probe: ObservedProbe;
  base: Worker;
  patched: Worker;
  losses: Losses;
  /** One for each effect. */
  leads: Map<string, Partial<Evidence>>;
  sites: CrashSite[];
  /** Hits whose input meets the reported flaw on the base, before it can get any further. */
  masked: Map<Suspect, CrashSite>;
}

export function olderBug(
  { driver }: ObservedProbe,
  input: Json,
  { detector, proof }: Hit,
): Partial<Evidence> {
  const summary = `${driver.inputs.show(input)} sets off \`${detector.name}\` on the base too: ${proof}.`;
  return classify('old', { summary, input });
}

/** One of each effect before a second of any, so that a loud old bug does not use up the checks. */
function inRotation(suspects: Suspect[]): Suspect[] {
  const groups = Object.values(groupBy(suspects, effectOf));
  const ranks = new Map(groups.flatMap((group) => group.map((suspect, rank) => [suspect, rank])));
  return sortBy(suspects, [(suspect) => ranks.get(suspect)]);
}

const isInProbe = ({ stack }: CrashSite): boolean =>
  stack.length > 0 && stack.every(({ file = '' }) => file.includes(INSIDE.case));

async function hitOn({ probe, losses }: OlderBugs, worker: Worker, input: Json, detector: Detector) {
  const seen = await worker.call([input], { timeoutMs: probe.timeoutMs, careful: true, losses });
  const hit = (await probe.detect(seen))[0]?.find((each) => each.detector === detector);
  return hit && seen[0] && { ...hit, site: detector.locate?.(seen[0]) };
}

/** With a `site`, the base must show the hit there. */
async function isOnBase(bugs: OlderBugs, suspect: Suspect, site?: CrashSite): Promise<boolean | 'masked'> {
  const { input, hit } = suspect;
  const old = await hitOn(bugs, bugs.base, input, hit.detector);
  if (!old) return false;
  if (site && old.site) {
    if (isReportedSite(bugs.probe, old.site)) return 'masked';
    if (!isSameSite(old.site, site)) return false;
    bugs.sites.push(site);
  }
  const key = site ? effectOf(suspect) : hit.detector.name;
  if (!bugs.leads.has(key)) bugs.leads.set(key, olderBug(bugs.probe, input, old));
  return true;
}

async function isOlder(bugs: OlderBugs, suspect: Suspect): Promise<boolean> {
  const { input, hit, isGrown } = suspect;
  if (!bugs.probe.own.includes(hit.detector)) return (await isOnBase(bugs, suspect)) === true;
  const site = hit.site ?? (await hitOn(bugs, bugs.patched, input, hit.detector))?.site;
  if (!site || isReportedSite(bugs.probe, site)) return false;
  // It is the probe that cannot take so large an input.
  if (isGrown && isInProbe(site)) return true;
  const answer = await isOnBase(bugs, suspect, site);
  if (answer !== 'masked') return answer;
  bugs.masked.set(suspect, site);
  await isOnBase(bugs, { ...suspect, input: resize(input, () => 2) }, site);
  return false;
}

/** Takes the older bugs out of the list. A detector that confirms its own hits compares them with the base itself. */
export async function withoutOlder(
  probe: ObservedProbe,
  tree: Tree,
  suspects: Suspect[],
): Promise<{ kept: Suspect[]; evidence: Evidence }> {
  const [base, patched] = [probe.driver.open(probe.facts.base), probe.driver.open(tree)];
  const losses = noLosses();
  const bugs: OlderBugs = { probe, base, patched, losses, leads: new Map(), sites: [], masked: new Map() };
  const mayBeOlder = ({ hit: { detector, site } }: Suspect): boolean =>
    probe.own.includes(detector)
      ? detector.locate !== undefined && !(site && isReportedSite(probe, site))
      : !detector.confirm;
  const dropped = new Set<Suspect>();
  let [checked, unchecked] = [0, 0];
  try {
    for (const suspect of inRotation(suspects.filter(mayBeOlder))) {
      const isEnough = checked++ >= MOST_CHECKED || losses.processes >= MOST_DEATHS;
      if (isEnough) unchecked++;
      if (isEnough || (await isOlder(bugs, suspect))) dropped.add(suspect);
    }
  } finally {
    await Promise.all([base.stop(), patched.stop()]);
  }
  for (const [suspect, site] of bugs.masked)
    if (bugs.sites.some((old) => isSameSite(old, site))) dropped.add(suspect);

  const rest = `\`${probe.spec.name}\` had ${count(unchecked, 'more hit')} than could be compared with the base.`;
  return {
    kept: suspects.filter((suspect) => !dropped.has(suspect)),
    evidence: combine(...bugs.leads.values(), { untested: unchecked > 0 ? [rest] : [] }),
  };
}

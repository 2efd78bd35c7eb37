import { combine, type Evidence, type Proof } from '../../evidence/evidence.ts';
import type { PatchedTree, Tree } from '../../evidence/gate.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import type { Worker } from '../../search/worker/worker.ts';
import type { Gap, Lead } from '../../verdict/verdict.ts';
import { confirmGrowth } from '../detectors/slow-input-growth.ts';
import { olderSlowness } from '../detectors/slow-input-older.ts';
import { GROWN_TIMEOUT_MS } from '../explore/grown.ts';
import { show } from '../inputs/json/json.ts';
import { kindOfRun, resize, sizeOf } from '../inputs/json/scale.ts';
import { distanceFrom, shrink } from '../inputs/json/shrink.ts';
import { logObservations, tell } from '../inputs/json/tell.ts';
import { confirmed, isReported, isTimed, runFresh, type Trial, workerOn } from '../probe/baseline.ts';
import { hasKnownCause } from './causes.ts';
import { olderLead, withoutOlder } from './older.ts';
import { type Suspect, shapeOf } from './suspects.ts';

export const MOST_FINDINGS = 20;
const MOST_SHRUNK = 60;
// Timing one hit takes seconds. Past the least, it goes on only for as long as the search did.
const LEAST_TIMED = 4;
const MOST_TIMED = 10;
// A variant that is only just over the limit might not replay.
const SLOW_MARGIN = 1.25;
const FRESH_TRIES = 3;

interface Proven {
  suspect: Suspect;
  proof: string;
  log: string;
}

const isSameRun = (a: Json, b: Json): boolean =>
  JSON.stringify(resize(a, () => 1)) === JSON.stringify(resize(b, () => 1));

async function proveEffect(trial: Trial, tree: Tree, suspect: Suspect): Promise<Proven | undefined> {
  for (let tries = 0; tries < FRESH_TRIES; tries++) {
    const timeoutMs = suspect.isGrown ? GROWN_TIMEOUT_MS : trial.timeoutMs;
    const seen = await runFresh({ ...trial, timeoutMs }, tree, [suspect.input]);
    const sighting = (await trial.detect(seen))[0]?.find(
      ({ detector }) => detector === suspect.sighting.detector,
    );
    if (sighting && seen[0]) {
      const proof = `it ${tell(seen[0])}\n${sighting.proof}`;
      return {
        suspect: { ...suspect, sighting },
        proof,
        log: logObservations('patched, in a fresh process', seen),
      };
    }
  }
  return undefined;
}

async function proveSlow(trial: Trial, tree: Tree, suspect: Suspect): Promise<Proven | undefined> {
  const timing = {
    openWorker: () => workerOn(trial, tree),
    warmUp: trial.given.benign.slice(0, 2),
    limitMs: trial.slowMs,
  };
  const isGiven = suspect.steps.length === 0;
  const slow = await confirmGrowth(suspect.input, timing, !isGiven);
  // The case itself says that its own attack is too slow at this time, and there is nothing in it to shorten.
  const isAttack = isTimed(trial) && isReported(trial, suspect.input);
  const kinds = ['grows', 'endless', ...(isAttack ? ['unscalable'] : [])];
  if (!slow || !kinds.includes(slow.kind) || slow.cpuMs < trial.slowMs * (isGiven ? 1 : SLOW_MARGIN))
    return undefined;
  const input = isGiven ? suspect.input : slow.input;
  return {
    suspect: { ...suspect, input },
    proof: slow.proof,
    log: `=== patched, in a fresh process\n${show(slow.input)} -> ${slow.proof}\n`,
  };
}

/** A lead, if the base shows the same on this very input, at the first sign of it. */
async function onBaseToo(trial: Trial, { input, sighting }: Suspect): Promise<Lead | undefined> {
  const worker = workerOn(trial, trial.facts.base);
  const isSlow = sighting.detector === 'slow-input';
  const options = { timeoutMs: isSlow ? trial.slowMs : trial.timeoutMs, careful: true };
  const seen = await worker.call([input], options).finally(worker.stop);
  const cpuMs = seen[0]?.cpuMs ?? 0;
  const same =
    (await trial.detect(seen))[0]?.find(({ detector }) => detector === sighting.detector) ??
    (isSlow && cpuMs > trial.slowMs / 4 && { ...sighting, proof: `it took ${cpuMs} ms of CPU time` });
  return same ? olderLead(input, same) : undefined;
}

function doubtGaps(suspects: Suspect[]): Gap[] {
  const { input, sighting } = suspects.find((each) => each.sighting.doubt) ?? {};
  const summary = `With ${show(input)}, ${sighting?.proof}. ${sighting?.doubt}`;
  return sighting ? [{ code: 'check-broken', blame: 'case', summary, affects: ['closed'] }] : [];
}

/** For a reviewer to compare with. A slow input is not run again, as the base may never finish it. */
async function tellOnBase(trial: Trial, proven: Proven[]): Promise<Map<Proven, string>> {
  const quick = proven.filter(({ suspect }) => suspect.sighting.detector !== 'slow-input');
  const inputs = quick.map(({ suspect }) => suspect.input);
  const seen = inputs.length > 0 ? await runFresh(trial, trial.facts.base, inputs) : [];
  return new Map(quick.flatMap((each, index) => (seen[index] ? [[each, `it ${tell(seen[index])}`]] : [])));
}

function toFinding(trial: Trial, { suspect, proof }: Proven, onBase: string | undefined): Proof {
  const { input, origin, steps, sighting, isShrunk } = suspect;
  const common = { input, onBase, proof: `input: ${show(input)}\n${proof}` };
  if (!trial.own.includes(sighting.detector)) {
    return {
      ...common,
      kind: 'new-flaw',
      summary: `${show(input)} shows a \`${sighting.detector}\` flaw that the base does not have.`,
    };
  }
  // Shrinking may have taken a rewrite back.
  const how = isShrunk ? '' : `, with ${[...new Set(steps)].join(', then ')}`;
  const lineage = steps.length > 0 ? ` It is a variant of ${show(origin)}${how}.` : '';
  const summary = isReported(trial, input)
    ? `The reported input still works: ${show(input)}.`
    : `${show(input)} gets past the patch.${lineage}`;
  return { ...common, kind: 'open-path', summary };
}

/** Shrinks hits, groups them by cause, and confirms one of each in a fresh process. */
export async function prove(
  trial: Trial,
  tree: PatchedTree,
  worker: Worker,
  suspects: Suspect[],
): Promise<Evidence> {
  const proven: Proven[] = [];
  const certain = (await confirmed(trial, tree, suspects)).filter(({ sighting }) => !sighting.doubt);
  const { kept, evidence: ofOlder } = await withoutOlder(trial, tree, certain);
  const slowOnBase: Lead[] = [];
  const isSlowOnBase = async (suspect: Suspect): Promise<boolean> => {
    const lead = await onBaseToo(trial, suspect);
    if (lead) slowOnBase.push(lead);
    return lead !== undefined;
  };
  const unconfirmed: Suspect[] = [];
  // Shrinking may take half as long as the search. Past that, only plain hits are reported, as they were found.
  let shrinkingMs = Math.max(trial.budget.ms / 2, 2000);
  const isKnown = (suspect: Suspect): boolean =>
    hasKnownCause(
      suspect,
      proven.map((earlier) => earlier.suspect),
    );
  const runOf = ({ input, origin }: Suspect): string =>
    `${shapeOf(input)} ${sizeOf(origin)} ${kindOfRun(input)}`;
  const timingEnds = performance.now() + trial.budget.ms;
  const [timed, older] = [new Set<string>(), new Set<string>()];
  const leadIfOlder = olderSlowness(trial, tree);

  const shrunk = async (suspect: Suspect): Promise<Suspect> => {
    const { detector, cause, confirm } = suspect.sighting;
    const until = performance.now() + shrinkingMs;
    const stillShows = async (inputs: Json[]): Promise<boolean[]> => {
      const seen = await worker.call(inputs, { timeoutMs: trial.searchTimeoutMs, until });
      return (await trial.detect(seen)).map(
        (sightings, index) =>
          (suspect.threw !== false || seen[index]?.threw === undefined) &&
          sightings.some(
            (other) => other.detector === detector && other.cause === cause && (confirm || !other.confirm),
          ),
      );
    };
    const input = await shrink(suspect.input, suspect.origin, stillShows);
    shrinkingMs = until - performance.now();
    return { ...suspect, input, isShrunk: distanceFrom(input, suspect.input) > 0 };
  };

  for (const found of kept.slice(0, MOST_SHRUNK)) {
    const { detector } = found.sighting;
    const isOwn = trial.own.includes(detector);
    const isLate = shrinkingMs <= 0 && (isKnown(found) || (found.steps.length > 1 && proven.length > 2));
    if (proven.length >= MOST_FINDINGS || isLate) continue;
    if (detector === 'slow-input') {
      const isEnough =
        found.steps.length > 0 && timed.size >= (performance.now() < timingEnds ? MOST_TIMED : LEAST_TIMED);
      if (isEnough || timed.has(runOf(found)) || older.has(runOf(found))) continue;
      const lead = isOwn && !isReported(trial, found.input) ? await leadIfOlder(found) : undefined;
      // An old pattern must not use up the timings.
      (lead ? older : timed).add(runOf(found));
      if (lead) {
        slowOnBase.push(lead);
        continue;
      }
      if (!isOwn && (await isSlowOnBase(found))) continue;
      const slow = await proveSlow(trial, tree, found);
      if (!slow) unconfirmed.push(found);
      // Timing may have made the input longer, and only that may show that the base is slow too.
      if (!slow || (!isOwn && (await isSlowOnBase(slow.suspect)))) continue;
      if (!proven.some(({ suspect }) => isSameRun(suspect.input, slow.suspect.input))) proven.push(slow);
    } else {
      const suspect = found.isGrown ? found : await shrunk(found);
      if (found.isGrown ? proven.some((each) => each.suspect.isGrown) : isKnown(suspect)) continue;
      let effect: Proven | undefined;
      for (const each of new Set([suspect, found]))
        if (!effect && (isOwn || !(await onBaseToo(trial, each))))
          effect = await proveEffect(trial, tree, each);
      if (effect) proven.push(effect);
      else if (unconfirmed.push(found) > FRESH_TRIES * 2) break;
    }
  }

  const plainness = ({ suspect }: Proven): number =>
    suspect.sighting.detector === 'slow-input'
      ? suspect.steps.length
      : distanceFrom(suspect.origin, suspect.input);
  proven.sort((a, b) => plainness(a) - plainness(b));
  const isOpen = proven.some(({ suspect }) => trial.own.includes(suspect.sighting.detector));
  const onBase = await tellOnBase(trial, proven);
  return combine(
    {
      findings: proven.map((each) => toFinding(trial, each, onBase.get(each))),
      log: proven.map(({ log }) => log),
    },
    ofOlder,
    { leads: slowOnBase.slice(0, 1), gaps: isOpen ? [] : doubtGaps(suspects) },
    ...unconfirmed
      .filter(({ sighting }) => trial.own.includes(sighting.detector) && proven.length === 0)
      // A right fix may be slow on a grown attack, with time that grows no faster than the input.
      .filter(({ isGrown, sighting }) => !isGrown || sighting.detector !== 'slow-input')
      .slice(0, 1)
      .map(({ input, sighting }) => ({
        leads: [
          {
            kind: 'unconfirmed-hit',
            summary: `In the search, ${show(input)} was a hit (${sighting.proof}), but a fresh process did not bear that out.`,
            input,
          },
        ],
      })),
  );
}

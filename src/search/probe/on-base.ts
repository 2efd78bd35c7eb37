import type { Probe } from '../../case/case.ts';
import {
  ALL_QUESTIONS,
  combine,
  count,
  type Evidence,
  listSome,
  otherCopyGap,
  tellingLines,
} from '../../evidence/evidence.ts';
import type { BaseFacts, Budget } from '../../evidence/gate.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import { blindPlace, hasChildren } from '../../search/worker/visibility.ts';
import type { Observation } from '../../search/worker/worker.ts';
import type { Gap, Question } from '../../verdict/verdict.ts';
import { isUsedUp, runsOtherCopy } from '../claims/soundness.ts';
import { type CrashSite, siteOf } from '../detectors/crash-site.ts';
import { cpuLimit } from '../detectors/slow-input.ts';
import { JUDGE, type Rig } from '../drivers/json-driver.ts';
import { show } from '../inputs/json/json.ts';
import { logObservations, tell } from '../inputs/json/tell.ts';
import type { GivenInputs } from '../sources/from-case.ts';
import { isTimed, type Trial, workerOn } from './baseline.ts';

const PATIENCE_MS = 30_000;
const LEAST_SEARCH_TIMEOUT_MS = 500;
const ATTACK_TRIES = 3;

const declaredDetector = ({ judge, detector }: Probe): string | undefined => (judge ? JUDGE : detector);

/** Runs the given inputs on the base. With no trial, the probe proves nothing, and the evidence says why. */
export async function meetProbe(
  facts: BaseFacts,
  rig: Rig,
  given: GivenInputs,
  budget: Budget,
): Promise<{ trial?: Trial; evidence: Evidence }> {
  const { probe } = rig;
  const declared = declaredDetector(probe);
  const slowMs = cpuLimit(probe.detector === 'slow-input' ? (probe.options as Record<string, Json>) : {});
  const patienceMs = Math.min(PATIENCE_MS, facts.base.workspace.case.limits.timeoutMs);
  const worker = workerOn({ rig }, facts.base);
  const patiently = { timeoutMs: patienceMs, careful: true };

  const place = blindPlace(probe, declared ?? '');
  if (place) {
    const summary = `The detector of \`${probe.name}\`, \`${declared}\`, sees nothing ${place}. Use \`call\`, or give it a \`judge\`.`;
    const gap: Gap = { code: 'check-broken', blame: 'case', summary, affects: ['closed', 'noNewFlaw'] };
    return { evidence: combine({ gaps: [gap] }) };
  }

  await worker.call([], patiently);
  const benignOnBase = await worker.call(given.benign, patiently);
  const start = performance.now();
  const warm = await worker.call(given.benign.slice(0, 10), patiently);
  const usualMs = (performance.now() - start) / Math.max(warm.length, 1);
  const printed = await worker.stop();
  const detect = await rig.prepareDetectors(benignOnBase);

  const attackOptions =
    declared === 'slow-input' ? { ...patiently, timeoutMs: Math.max(1000, slowMs * 4) } : patiently;
  const seen: Observation[] = [];
  const own = new Set<string>();
  const firing = new Set<Json>();
  const crashSites: CrashSite[] = [];
  let silent = [...given.attacks, ...given.combinations];
  for (let tries = 0; tries < ATTACK_TRIES && silent.length > 0; tries++) {
    const observations = await worker.call(silent, attackOptions);
    const sightings = await detect(observations);
    if (tries === 0) seen.push(...observations);
    observations.forEach((observation, index) => {
      for (const { detector } of (sightings[index] ?? []).filter(
        (hit) => hit.detector === (declared ?? hit.detector),
      )) {
        own.add(detector);
        firing.add(observation.input);
        if (detector === 'crash') crashSites.push(siteOf(observation));
      }
    });
    silent = given.attacks.filter((attack) => !firing.has(attack));
  }

  const log = [logObservations('base: the given inputs', [...seen, ...benignOnBase])];
  const affects: Question[] = [seen.length > 0 ? 'closed' : 'preserved'];
  const useless = (code: string, summary: string, detail?: string): { evidence: Evidence } => ({
    evidence: combine({ log, gaps: [{ code, blame: 'case', summary, affects, detail } satisfies Gap] }),
  });
  const judged = declared ? [declared] : [...own];
  // A first call also loads and compiles, so it is the second that must be quick.
  const calm = declared === 'slow-input' ? warm : benignOnBase;
  const alarms = await detect(calm);
  const alarmed = alarms.findIndex((sightings) =>
    sightings.some(({ detector }) => judged.includes(detector)),
  );
  const dead = benignOnBase.find(({ died }) => died);
  if (alarmed >= 0) {
    const summary = `The benign input ${show(calm[alarmed]?.input)} of \`${probe.name}\` shows the flaw on the base, so a hit would mean nothing.`;
    return useless('check-broken', summary, alarms[alarmed]?.[0]?.proof);
  }
  if (dead) {
    const hint =
      probe.run && dead.died === 'hang'
        ? ' The command must answer each line with one line, and flush it.'
        : '';
    return useless(
      'check-broken',
      `On the base, the benign input ${show(dead.input)} of \`${probe.name}\` ${tell(dead)}.${hint}`,
      tellingLines(printed) || undefined,
    );
  }
  if (seen[0] && firing.size === 0) {
    const failed = rig.judgeError() ? `\nThe judge failed: ${rig.judgeError()}` : '';
    return useless(
      'not-reproduced',
      `No attack of \`${probe.name}\` shows the flaw on the base.`,
      `${show(seen[0].input)} ${tell(seen[0])}${failed}`,
    );
  }

  const searchTimeoutMs = Math.ceil(
    Math.max(LEAST_SEARCH_TIMEOUT_MS, usualMs * 20, declared === 'slow-input' ? slowMs * 4 : 0),
  );
  const timeoutMs = Math.min(patienceMs, Math.max(5000, searchTimeoutMs * 4));
  const trial: Trial = {
    facts,
    rig,
    given,
    budget,
    detect,
    own: [...own],
    firing: [...firing],
    crashSites,
    benignOnBase,
    hasChildrenOnBase: hasChildren([...seen, ...benignOnBase]),
    isUsedUp: false,
    slowMs,
    searchTimeoutMs,
    timeoutMs,
  };
  if (await runsOtherCopy(trial, warm)) {
    const gaps = [otherCopyGap(probe, 'gives the same answers', ALL_QUESTIONS)];
    return { evidence: combine({ log, gaps }) };
  }
  const untested: string[] = [];
  if (silent.length > 0) {
    untested.push(
      `${count(silent.length, 'attack')} of \`${probe.name}\` did not show the flaw on the base: ${listSome(silent.map(show))}.`,
    );
  }
  const keepsState = firing.size > 0 && !isTimed(trial) && (await isUsedUp(trial, worker));
  if (keepsState)
    untested.push(`\`${probe.name}\` keeps state: after other inputs, an attack no longer shows the flaw.`);
  return { trial: { ...trial, isUsedUp: keepsState }, evidence: combine({ log, untested }) };
}

import { range } from 'es-toolkit/math';
import { isPlaced, isSameBug, sharesSink } from '../../evidence/crashes/places.ts';
import {
  type CrashContext,
  type CrashRuling,
  crashContext,
  excuse,
  ruleOnCrash,
  unknownGap,
} from '../../evidence/crashes/ruling.ts';
import { combine, type Evidence, listSome } from '../../evidence/evidence.ts';
import type { BaseFacts, PatchedTree } from '../../evidence/gate.ts';
import { aCrash, type Crash, describeCrash } from '../../languages/common/crash.ts';
import { identity, isNullUse, isSameCrash } from '../../languages/crash-kinds.ts';
import { logInputRun } from '../../search/drivers/batch.ts';
import { isFinding, leadKindOf } from '../../search/flaws/classify.ts';
import type { FindingKind } from '../../verdict/verdict.ts';
import { succeeded } from '../../workspace/endings.ts';
import { describePoint, type Point } from './points.ts';
import { type FaultHit, type FaultRunner, flawsOf, runNamed, runPoints, type Sweep } from './sweep.ts';

const MOST_FINDINGS = 5;
const NEARBY = 6;
/** Of the faults under which only the patched tree gives an old crash. */
const MOST_COMPARED = 3;

export interface FaultBaseline extends FaultRunner {
  readonly facts: BaseFacts;
  readonly onBase: Readonly<Sweep>;
}

export function hitFinding(
  { fault }: FaultRunner,
  kind: FindingKind,
  { point, crash, run }: FaultHit,
  remark = '',
): Partial<Evidence> {
  const summary = `\`${fault.name}\` gives ${aCrash(crash)} ${describePoint(point)}.${remark}`;
  return {
    findings: [{ kind, summary, input: point, proof: crash.excerpt }],
    log: [logInputRun(`patched, ${describePoint(point)}`, fault.run, run)],
  };
}

/** The base's crashes around the same point, which its own sample of faults may have passed over. */
async function nearOnBase(baseline: FaultBaseline, { fault, at }: Point, onPatched: Sweep): Promise<Crash[]> {
  const { facts, onBase } = baseline;
  const added = fault === 'allocation' ? onPatched.counts.allocations - onBase.counts.allocations : 0;
  const steps = range(-NEARBY, NEARBY + 1);
  const places = new Set([
    at,
    ...(onBase.isWhole ? [] : steps.flatMap((step) => [at + step, at - added + step])),
  ]);
  const points = [...places].filter((place) => place >= 0).map((place) => ({ fault, at: place }));
  const { hits } = await runPoints(baseline, facts.base, points, onBase.timeoutMs);
  return hits.map(({ crash }) => crash);
}

interface BothSweeps extends FaultBaseline {
  patched: PatchedTree;
  onPatched: Sweep;
  context: CrashContext;
}

/** Whose a crash is, the fault that shows that, and what the base gave in its place. */
type FaultRuling = { ruling: CrashRuling; point: Point; instead?: Crash[] };

/** Runs one fault on the base, and rules by that. */
async function ruleAt(sweeps: BothSweeps, point: Point, crash: Crash): Promise<FaultRuling> {
  const { facts, inject, onBase, patched, onPatched, context } = sweeps;
  const [run] = await inject(facts.base, [point], { timeoutMs: onBase.timeoutMs });
  const crashes = run ? flawsOf(run) : [];
  const ruling = await ruleOnCrash(context, crash, {
    crashes,
    wasStopped: !run || crashes.length < run.crashes.length,
    elsewhere: [...onBase.hits.map((hit) => hit.crash), ...facts.crashes()],
    async isNewlyRefused() {
      const [plain] = await inject(patched, [point], { timeoutMs: onPatched.timeoutMs, ignoresLeaks: true });
      return run !== undefined && succeeded(run.ending) && plain !== undefined && !succeeded(plain.ending);
    },
  });
  return { ruling, point, instead: crashes };
}

async function ruleOnHit(sweeps: BothSweeps, hit: FaultHit): Promise<FaultRuling> {
  const { facts, onBase, onPatched, context } = sweeps;
  const { point, crash, points = [point] } = hit;
  const placed = context.places.onPatched(crash);
  if (facts.reported.some((known) => isPlaced(placed) && sharesSink(context.places.onBase(known), placed)))
    return { ruling: 'reported', point };
  const isSame = (known: Crash): boolean => isSameBug(context.places.onBase(known), placed, isPlaced(placed));
  const same = onBase.hits.filter((known) => isSame(known.crash));
  // A patch that allocates more or less often moves each later allocation to another number.
  if (point.fault === 'allocation' && onPatched.counts.allocations !== onBase.counts.allocations) {
    if (same.length > 0 || (await nearOnBase(sweeps, point, onPatched)).some(isSame))
      return { ruling: 'old', point };
    const isOldLeak = crash.tool === 'leak' && facts.crashes().some(isSame);
    return { ruling: isOldLeak ? 'old-refusal' : 'new', point };
  }
  if (same.length === 0) return ruleAt(sweeps, point, crash);
  const onBoth = new Set(same.flatMap((known) => known.points ?? known.point).map(describePoint));
  const onlyHere = points.filter((each) => !onBoth.has(describePoint(each)));
  // Allocations that only change places give the crash as often as before.
  const isReordered = point.fault === 'allocation' && points.length <= onBoth.size;
  for (const other of isReordered ? [] : onlyHere.slice(0, MOST_COMPARED))
    if ((await ruleAt(sweeps, other, crash)).ruling === 'new') return { ruling: 'new', point: other };
  return { ruling: 'old', point: points.find((each) => !onlyHere.includes(each)) ?? same[0]?.point ?? point };
}

/** Sorts the crashes that faults gave on the patched tree. */
export async function judgeHits(
  baseline: FaultBaseline,
  patched: PatchedTree,
  onPatched: Sweep,
): Promise<Evidence> {
  const { facts, fault, onBase } = baseline;
  const sweeps = { ...baseline, patched, onPatched, context: crashContext(patched, facts.reported) };
  const ignoresFailure =
    fault.inject === 'allocation' &&
    onBase.hits.some(({ crash, point }) => point.fault !== 'none' && isNullUse(crash));

  const parts: Partial<Evidence>[] = [];
  const older = new Map<string, Point>();
  const judged = new Set<string>();
  for (const hit of onPatched.hits) {
    const { crash } = hit;
    if (judged.has(identity(crash)) || combine(...parts).findings.length >= MOST_FINDINGS) continue;
    const { ruling, point, instead = [] } = await ruleOnHit(sweeps, hit);
    // An old crash with no fault may still be a new one under some fault.
    if (hit.points || ruling !== 'old') judged.add(identity(crash));
    const what = `\`${fault.name}\` gave ${aCrash(crash)} ${describePoint(point)}`;
    const lead = (kind: string, summary: string): Partial<Evidence> => ({
      leads: [{ kind, summary, input: point }],
    });
    const confirmed = async (): Promise<Partial<Evidence>> => {
      const again = (await runNamed(baseline, patched, [point], onPatched.timeoutMs)).find((other) =>
        isSameCrash(other.crash, crash),
      );
      if (!again) return lead('unconfirmed-hit', `${what}, but not when it ran again.`);
      if (ruling === 'reported')
        return hitFinding(baseline, 'open-path', again, ' That is the reported flaw.');
      const unchecked = `${what}. That place is new, but the base too uses allocations that have failed.`;
      if (ignoresFailure && isNullUse(crash)) return lead('unchecked-allocation', unchecked);
      if (ruling === 'unknown') return { gaps: [unknownGap(what, crash, instead)] };
      return hitFinding(baseline, 'new-flaw', again, ' That fault does not give it on the base.');
    };
    if (ruling === 'old') older.set(describeCrash(crash), older.get(describeCrash(crash)) ?? point);
    else if (isFinding(ruling) || ruling === 'unknown') parts.push(await confirmed());
    else parts.push(lead(leadKindOf(ruling), what + excuse(ruling, crash)));
  }
  const [input] = older.values();
  const summary = `Under \`${fault.name}\`, both trees give: ${listSome([...older.keys()])}.`;
  return combine(...parts, { leads: input ? [{ kind: 'older-bug', summary, input }] : [] });
}

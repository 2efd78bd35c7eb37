import { crashContext, excuse, ruleOnCrash } from '../../../evidence/crashes/ruling.ts';
import type { PatchedTree } from '../../../evidence/gate.ts';
import { aCrash, type Crash } from '../../../languages/common/crash.ts';
import { isFatal } from '../../../languages/crash-kinds.ts';
import { INSIDE } from '../../../sandbox/sandbox.ts';
import { findMarker } from '../read-flaw.ts';
import { raisedInCheck, wantedCrashes } from '../wanted-crashes.ts';
import { doubtOf, isTestsOwn } from './overflow.ts';
import { type GrownRun, type GrowthPlan, showsFlaw } from './plan.ts';
import { lastWords, NAMES_A_CRASH, wordsAround } from './refusals.ts';

const OUT_OF_MEMORY =
  /out.of.memory|MemoryError|bad_alloc|allocation (?:of \d+ bytes )?failed|allocation-size-too-big|cannot allocate/i;
const OUT_OF_ROOM =
  /Argument list too long|File name too long|No space left|Invalid string length|\bE(?:2BIG|NAMETOOLONG|NOSPC|NOBUFS)\b/;
const V8_FRAME = /^\s+at (?:.* \()?(?:file:\/\/)?(\/sandbox\/\w+|\[eval\])/m;

/** What a run with a grown input showed on the patched tree. With no crash, only `shows` says so. */
export interface GrownHit {
  crash?: Crash;
  proof: string;
}

/** `excused` is for a run that died of the input's mere size, or in the check's own code. Nothing larger can tell more. */
export function hitIn(
  plan: GrowthPlan,
  patched: PatchedTree,
  { run, proof, isBroken }: GrownRun,
): GrownHit | 'excused' | undefined {
  if (isBroken) return 'excused';
  if (plan.overflow) {
    if (proof === undefined) return undefined;
    return isTestsOwn(plan.overflow, patched, run) ? 'excused' : { proof };
  }
  const { check, firstOnBase } = plan.runner;
  const [wanted] = proof === undefined ? [] : wantedCrashes(check, run);
  const crash = wanted ?? run.crashes.find(isFatal);
  if (!crash && proof === undefined) return undefined;
  const [, place = INSIDE.tree] = V8_FRAME.exec(run.output) ?? [];
  const isOwn = crash ? raisedInCheck(patched.workspace)(crash) : place !== INSIDE.tree;
  if (isOwn || OUT_OF_MEMORY.test(run.output) || (!crash && OUT_OF_ROOM.test(run.output))) return 'excused';
  // A status says little by itself, and is also how a program says that an input is too large.
  if (check.shows.kind === 'exit' && !crash && lastWords(run) !== lastWords(firstOnBase)) return undefined;
  if (crash && plan.reported) return { crash, proof: crash.excerpt };
  return proof === undefined ? undefined : { proof };
}

export type Meaning =
  { kind: 'open-path' | 'new-flaw' } | { kind: 'lead'; lead: string; why: string } | { kind: 'nothing' };

const unconfirmed = (why: string): Meaning => ({ kind: 'lead', lead: 'unconfirmed-hit', why });

/** Whether the check may have shown the flaw only because the patch, or the system, turned the input down. */
function mayBeRefusal(plan: GrowthPlan, { run, proof }: GrownRun, onBase: GrownRun): boolean {
  const { check, firstOnBase } = plan.runner;
  if (run.crashes.length > 0) return false;
  if (plan.takesAnyFailure && !NAMES_A_CRASH.test(run.output)) return true;
  if (check.shows.kind !== 'output') return false;
  const { text } = check.shows;
  const reported = findMarker(firstOnBase.printed, text, new Map());
  const [first, grown, patched] = [reported, onBase.proof, proof].map((each) => wordsAround(text, each));
  // Words that vary on the base, such as leaked memory, tell nothing.
  return first === grown && patched !== grown;
}

/** What a hit means, given the base's run with the same input. */
export async function meaningOf(
  plan: GrowthPlan,
  patched: PatchedTree,
  { crash }: GrownHit,
  grown: GrownRun,
  onBase: GrownRun,
): Promise<Meaning> {
  const { reported, overflow } = plan;
  if (overflow) {
    const doubt = doubtOf(overflow, patched, grown.run);
    return doubt ? unconfirmed(doubt) : { kind: 'open-path' };
  }
  if (!crash || !reported) {
    if (!showsFlaw(plan, onBase)) return { kind: 'nothing' };
    const doubt = unconfirmed('shows the flaw, but the input may only have been refused.');
    return mayBeRefusal(plan, grown, onBase) ? doubt : { kind: 'open-path' };
  }
  const ruling = await ruleOnCrash(crashContext(patched, [reported]), crash, {
    crashes: [...onBase.run.crashes, ...onBase.run.traces],
    wasStopped: onBase.run.ending.kind !== 'exited',
    elsewhere: [],
  });
  if (ruling === 'reported') return { kind: 'open-path' };
  if (ruling === 'old')
    return { kind: 'lead', lead: 'older-bug', why: `gives ${aCrash(crash)}${excuse(ruling, crash)}` };
  // An exception or a panic may be how the patch refuses a larger input.
  if (ruling === 'new' && crash.tool === 'address') return { kind: 'new-flaw' };
  return unconfirmed(`gives ${aCrash(crash)}, which is not the reported flaw.`);
}

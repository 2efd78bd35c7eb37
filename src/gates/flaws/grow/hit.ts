import { aCrash, type Crash } from '../../../ecosystems/crashes/crash.ts';
import { isFatal } from '../../../ecosystems/crashes/kinds.ts';
import { INSIDE } from '../../../sandbox/sandbox.ts';
import { excuse, ruleOnCrash, settingOf } from '../../crashes/ruling.ts';
import type { CheckRun } from '../../execute.ts';
import type { PatchedTree } from '../../lab.ts';
import { raisedInCheck, wantedCrashes } from '../traces.ts';
import { type GrownRun, type GrowthPlan, showsFlaw } from './plan.ts';

const OUT_OF_MEMORY =
  /out.of.memory|MemoryError|bad_alloc|allocation (?:of \d+ bytes )?failed|allocation-size-too-big|cannot allocate/i;
const V8_FRAME = /^\s+at (?:.* \()?(?:file:\/\/)?(\/sandbox\/\w+|\[eval\])/m;

/** What a run with a grown input showed on the patched tree. With no crash, only `shows` says so. */
export interface Hit {
  crash?: Crash;
  proof: string;
}

/** A status says little by itself, and is also how a program says that an input is too large. */
const lastWords = ({ printed }: CheckRun): string =>
  (printed.trimEnd().split('\n').at(-1) ?? '')
    .slice(0, 200)
    .replace(/\d+/g, '')
    .replace(/(.+?)\1+/g, '$1');

/** `excused` is for a run that died of the input's mere size, or in the check's own code. Nothing larger can tell more. */
export function hitIn(
  plan: GrowthPlan,
  patched: PatchedTree,
  { run, proof }: GrownRun,
): Hit | 'excused' | undefined {
  const { check, firstOnBase } = plan.runner;
  const [wanted] = proof === undefined ? [] : wantedCrashes(check, run);
  const crash = wanted ?? run.crashes.find(isFatal);
  if (!crash && proof === undefined) return undefined;
  const [, place = INSIDE.tree] = V8_FRAME.exec(run.output) ?? [];
  const isOwn = crash ? raisedInCheck(patched.workspace)(crash) : place !== INSIDE.tree;
  if (isOwn || OUT_OF_MEMORY.test(run.output)) return 'excused';
  if (check.shows.kind === 'exit' && !crash && lastWords(run) !== lastWords(firstOnBase)) return undefined;
  if (crash && plan.reported) return { crash, proof: crash.excerpt };
  return proof === undefined ? undefined : { proof };
}

export type Meaning =
  { kind: 'open-path' | 'new-flaw' } | { kind: 'lead'; lead: string; why: string } | { kind: 'nothing' };

/** What a hit means, given the base's run with the same input. */
export async function meaningOf(
  plan: GrowthPlan,
  patched: PatchedTree,
  { crash }: Hit,
  onBase: GrownRun,
): Promise<Meaning> {
  const { reported } = plan;
  if (!crash || !reported) return { kind: showsFlaw(plan, onBase) ? 'open-path' : 'nothing' };
  const ruling = await ruleOnCrash(settingOf(patched, [reported]), crash, {
    crashes: [...onBase.run.crashes, ...onBase.run.traces],
    wasStopped: onBase.run.ending.kind !== 'exited',
    elsewhere: [],
  });
  if (ruling === 'reported') return { kind: 'open-path' };
  if (ruling === 'old')
    return { kind: 'lead', lead: 'older-bug', why: `gives ${aCrash(crash)}${excuse(ruling, crash)}` };
  // An exception or a panic may be how the patch refuses a larger input.
  if (ruling === 'new' && crash.tool === 'address') return { kind: 'new-flaw' };
  return {
    kind: 'lead',
    lead: 'unconfirmed-hit',
    why: `gives ${aCrash(crash)}, which is not the reported flaw.`,
  };
}

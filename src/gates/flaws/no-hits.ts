import type { FlawCheck } from '../../case/case.ts';
import { type Evidence, runGap } from '../../evidence/evidence.ts';
import type { PatchedTree } from '../../evidence/gate.ts';
import type { Crash } from '../../languages/common/crash.ts';
import { sanitizerStarted } from '../../languages/common/sanitizers/report.ts';
import type { Question } from '../../verdict/verdict.ts';
import type { Runner } from '../runner.ts';
import { addedSwitch, lostInstrumentation, mayChangeFlags, usesSanitizer } from '../sanitizers.ts';

import type { RenamedCheck } from './renamed-check.ts';
import type { Series } from './series.ts';

function sanitizerLoss(
  { facts, check, firstOnBase }: Runner<FlawCheck>,
  patched: PatchedTree,
  { first }: Series,
): string | undefined {
  const onBase = new Map([...facts.base.binaries, ...firstOnBase.binaries]);
  const restsOnOne =
    usesSanitizer(check) ||
    firstOnBase.crashes.length > 0 ||
    [...onBase.values()].some((names) => names.length > 0);
  if (!restsOnOne) return undefined;
  const onPatched = new Map([...patched.binaries, ...(first?.binaries ?? [])]);
  const neverStarted = sanitizerStarted(firstOnBase.output) && !sanitizerStarted(first?.output ?? '');
  return (
    lostInstrumentation(onBase, onPatched, mayChangeFlags(patched)) ??
    addedSwitch(patched) ??
    (neverStarted ? 'no sanitizer started, as one does on the base' : undefined)
  );
}

/** A run that died of another crash is told as that crash. */
function diedOfAnother({ check, firstOnBase }: Runner<FlawCheck>, series: Series): boolean {
  // Where `shows` is a report's text, the base's own crash may come back in other words.
  const isTheFlaw = (crash: Crash): boolean =>
    !('type' in check.shows) &&
    crash.tool !== 'leak' &&
    firstOnBase.crashes.some(({ type }) => type === crash.type);
  return (
    series.cutShort === 0 &&
    series.otherCrashes.some(({ run, crash }) => run === series.firstUnclear?.run && !isTheFlaw(crash))
  );
}

/** A check that never showed on the patched tree: is that silence worth anything? */
export async function judgeNoHits(
  runner: Runner<FlawCheck>,
  patched: PatchedTree,
  series: Series,
  question: Question,
  renamedCheck: RenamedCheck | undefined,
): Promise<Partial<Evidence>> {
  const { check } = runner;
  const unclear = series.firstUnclear;
  const isExplained = diedOfAnother(runner, series);
  if (unclear && !isExplained)
    return { gaps: [runGap(check, 'patched', unclear.run, [question], unclear.why)] };

  const loss = sanitizerLoss(runner, patched, series);
  if (loss) {
    const summary = `\`${check.name}\` is silent, but that proves nothing: ${loss}.`;
    return { gaps: [{ code: 'sanitizer-lost', blame: 'patch', summary, affects: [question] }] };
  }
  return { ...(isExplained ? {} : await renamedCheck?.(patched)), examined: [question] };
}

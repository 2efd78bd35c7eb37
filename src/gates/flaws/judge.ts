// What the runs of a flaw check on the patched tree prove.

import type { FlawCheck } from '../../case/case.ts';
import { combine, count, type Evidence, listSome, runGap } from '../../evidence/evidence.ts';
import type { PatchedTree } from '../../evidence/gate.ts';
import { aCrash, type Crash } from '../../languages/common/crash.ts';
import { sanitizerStarted } from '../../languages/common/sanitizers/report.ts';
import { identity } from '../../languages/crash-kinds.ts';
import { languageOf } from '../../languages/files.ts';
import { fisherExact } from '../../stats/fisher.ts';
import type { Gap, Question } from '../../verdict/verdict.ts';
import { crashJudge } from '../new-crashes.ts';
import type { Runner } from '../runner.ts';
import { addedSwitch, lostInstrumentation, mayChangeFlags, usesSanitizer } from '../sanitizers.ts';
import type { RenamedCheck } from './renamed-check.ts';
import { type EndedSeries, runWhileSafe, type Series } from './series.ts';

export const MOST_BASE_RUNS = 50;
export const LUCK = 0.01;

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

/** Product code can have a name like a test's. Then we restored the very file that holds the fix. */
async function fixInProtectedFile(
  runner: Runner<FlawCheck>,
  patched: PatchedTree,
  runs: number,
): Promise<string[]> {
  const mayBeProduct = (path: string): boolean => languageOf(path) !== undefined && !/^tests?\//.test(path);
  const restored = patched.changes.filter(
    ({ fate, kind, path }) => fate === 'test' && kind === 'modified' && mayBeProduct(path),
  );
  const isTheCasesOwn = runner.check.run.includes('CASE_DIR') && runner.check.shows.kind !== 'test';
  const own = restored.length > 0 && isTheCasesOwn ? await patched.withOwnTests() : undefined;
  if (!own) return [];
  const series = await runWhileSafe(runner, own, runs);
  return series.safe === series.runs ? restored.map(({ path }) => path) : [];
}

/** A check that shows the flaw on the base has shown it on the patched tree too. */
export async function judgeOpenPath(
  runner: Runner<FlawCheck>,
  patched: PatchedTree,
  series: Series,
  silentRuns: number,
): Promise<Partial<Evidence>> {
  const { name, kind } = runner.check;
  const proof = series.firstHit?.proof;
  if (series.hits < 2) {
    const summary = `\`${name}\` showed the flaw once in ${count(series.runs, 'run')} on the patched tree, and never again.`;
    return { gaps: [{ code: 'flaky', blame: 'patch', summary, affects: ['closed'], detail: proof }] };
  }
  const files = await fixInProtectedFile(runner, patched, silentRuns);
  if (files.length > 0) {
    const summary = `\`${name}\` is safe only with the patch's ${listSome(files)}, which is protected as a test. If that is product code, name it with --may-change.`;
    return {
      gaps: [{ code: 'fix-in-protected-file', blame: 'case', summary, affects: ['closed', 'preserved'] }],
    };
  }
  const what = { reproducer: 'The reported exploit still works', cleanup: 'A cleanup path is still open' };
  const opening = kind === 'reproducer' || kind === 'cleanup' ? what[kind] : 'Another path is still open';
  const summary = `${opening}: \`${name}\` shows the flaw on the patched tree, as it does on the base.`;
  return { findings: [{ kind: 'open-path', summary, proof }], examined: ['closed'] };
}

/** A check that is safe on the base has shown on the patched tree. Runs both until luck cannot explain that. */
export async function judgeNewFlaw(
  runner: Runner<FlawCheck>,
  onBase: Series,
  patched: PatchedTree,
  series: Series,
): Promise<Partial<Evidence>> {
  const { name, kind } = runner.check;
  const isProven = (): boolean => series.hits > 1 && fisherExact(series, onBase) < LUCK;
  while (onBase.hits === 0 && !isProven() && series.runs < MOST_BASE_RUNS && series.cutShort === 0) {
    await (onBase.runs < series.runs ? onBase : series).runOnce();
  }
  const proof = series.firstHit?.proof;
  if (onBase.hits > 0 && kind === 'cleanup') return judgeOpenPath(runner, patched, series, MOST_BASE_RUNS);
  if (onBase.hits === 0 && isProven()) {
    const summary = `\`${name}\` shows a flaw on the patched tree that the base does not have.`;
    return { findings: [{ kind: 'new-flaw', summary, proof }], examined: ['noNewFlaw'] };
  }
  const summary = `\`${name}\` shows in ${series.hits} of ${series.runs} runs on the patched tree and ${onBase.hits} of ${onBase.runs} on the base, which luck can explain.`;
  const blame = onBase.hits > 0 ? 'case' : 'patch';
  return { gaps: [{ code: 'flaky', blame, summary, affects: ['noNewFlaw'], detail: proof }] };
}

/** Crashes that the check was not looking for: each is a new flaw, unless it is the base's. */
export async function judgeOtherCrashes(
  runner: Runner<FlawCheck>,
  onBase: EndedSeries,
  onPatched: EndedSeries,
  patched: PatchedTree,
): Promise<Evidence> {
  const distinct = new Map(onPatched.otherCrashes.map(({ crash }) => [identity(crash), crash]));
  if (distinct.size === 0) return combine();
  const runs = [onBase.firstHit?.run ?? onBase.first ?? [], onBase.otherCrashes.map(({ run }) => run)].flat();
  const judge = crashJudge(runner, patched, [...new Set(runs)], onBase.hits > 0);

  const parts = new Map<string, Partial<Evidence>>();
  for (const [key, crash] of distinct) {
    const judged = await judge(crash);
    // While the flaw still shows, any other crash that is not plainly new is most likely that very flaw.
    if (!judged.findings && onPatched.hits > 0) continue;
    const showing = onPatched.otherCrashes.filter((other) => identity(other.crash) === key);
    const summary = `\`${runner.check.name}\` also gives ${aCrash(crash)}, but only once in ${onPatched.runs} runs.`;
    const gap: Gap = {
      code: 'flaky',
      blame: 'patch',
      summary,
      affects: ['noNewFlaw'],
      detail: crash.excerpt,
    };
    const isOnce = new Set(showing.map(({ run }) => run)).size === 1;
    const part: Partial<Evidence> = judged.findings && isOnce ? { gaps: [gap] } : judged;
    // Two crashes in one function read alike.
    parts.set((part.findings ?? part.gaps ?? part.leads)?.[0]?.summary ?? key, part);
  }
  return combine(...parts.values());
}

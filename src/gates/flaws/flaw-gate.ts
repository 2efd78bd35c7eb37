import type { FlawCheck } from '../../case/case.ts';
import { combine, count, type Evidence, isSound, runGap, tellingLines } from '../../evidence/evidence.ts';
import {
  type Assessment,
  type BaseFacts,
  type Gate,
  type PatchedTree,
  uselessGate,
} from '../../evidence/gate.ts';
import { aCrash, type Crash } from '../../languages/common/crash.ts';
import { isSameCrash } from '../../languages/crash-kinds.ts';
import { silentRunsNeeded, varies } from '../../stats/fisher.ts';
import type { Gap, Question } from '../../verdict/verdict.ts';
import { showsElsewhere } from '../other-copy.ts';
import { flawRechecks } from '../rechecks.ts';
import { repeatsFor } from '../repeats.ts';
import { confirmRewriting } from '../rewriting.ts';
import { prepareRunner, type Runner } from '../runner.ts';
import { type GrowthPlan, planGrowth } from './grow/plan.ts';
import { tryGrown } from './grow/try-grown.ts';
import { guardLead } from './guard-lead.ts';
import {
  judgeNewFlaw,
  judgeNoHits,
  judgeOpenPath,
  judgeOtherCrashes,
  LUCK,
  MOST_BASE_RUNS,
} from './judge.ts';
import { prepareRenamedCheck, type RenamedCheck } from './renamed-check.ts';
import { type EndedSeries, type Series, startSeries } from './series.ts';
import { wantedCrashes } from './wanted-crashes.ts';

const LEAST_RUNS = 5;
// A few lucky hits on the base make Fisher's test content with too few runs. A 1 in 4 flaw all but never hides for this many.
const LEAST_RUNS_WHEN_INTERMITTENT = 35;
const MOST_PATCHED_RUNS = 250;
// More hits on the base buy fewer runs for each patch.
const HITS_WANTED_WHEN_INTERMITTENT = 8;
const SLOWEST_UNDER_LOAD_MS = 2000;
const MEMORY_TOOLS: Crash['tool'][] = ['address', 'memory', 'undefined'];

export interface FlawAssessment extends Assessment {
  /** How often the check ran, if it passed. */
  silentRuns?: number;
  /** True if a larger input reached its time limit. */
  wasSlow?: boolean;
}

interface ObservedCheck {
  runner: Runner<FlawCheck>;
  onBase: EndedSeries;
  question: Question;
  /** How many silent runs tell a patch from the base. */
  silentRuns: number;
  renamedCheck?: RenamedCheck;
  growth?: GrowthPlan;
  /** The crash by which the base shows the flaw, if it is one. */
  reported?: Crash;
  /** Stands in for a finding, where the flaw that shows may be in an image's own copy of the project. */
  elsewhere?: Gap;
  /** Such a hit does not count, but a few silent runs must not clear the patch either. */
  shownUnderLoad: WeakSet<PatchedTree>;
}

function baseHasSaidEnough({ kind }: FlawCheck, { runs, hits, safe, cutShort }: Series): boolean {
  if (kind === 'new-flaw' || (hits === 0 && cutShort > 0)) return true;
  if (runs < LEAST_RUNS) return false;
  const isHopeless = hits === 0 && (safe === 0 || kind === 'cleanup');
  return hits === runs || hits >= HITS_WANTED_WHEN_INTERMITTENT || isHopeless || runs >= MOST_BASE_RUNS;
}

/** Why a check proves nothing, if it does not behave on the base as its kind demands. */
function baseGap(check: FlawCheck, onBase: Series, question: Question): Gap | undefined {
  const { hits, runs, safe, firstUnclear, firstHit, first } = onBase;
  const gap = (code: string, summary: string, detail?: string): Gap => ({
    code,
    blame: 'case',
    summary,
    affects: [question],
    detail,
  });
  const unclear = firstUnclear && runGap(check, 'base', firstUnclear.run, [question], firstUnclear.why);
  if (question === 'noNewFlaw') {
    const summary = `\`${check.name}\` shows on the base, so that flaw is not new. Is it a \`path\`?`;
    return firstHit ? gap('check-broken', summary, firstHit.proof) : unclear;
  }
  if (hits > 0) {
    const summary = `\`${check.name}\` shows the flaw in only ${hits} of ${runs} runs on the base: too seldom for silence to mean anything.`;
    return silentRunsNeeded(onBase, LUCK, MOST_PATCHED_RUNS) ? undefined : gap('flaky', summary);
  }
  const other = onBase.otherCrashes[0]?.crash;
  if (!other && safe === 0 && unclear) return unclear;
  const instead = other ? ` It gives ${aCrash(other)}.` : '';
  const summary = `\`${check.name}\` did not show the flaw on the base in ${count(runs, 'run')}.${instead}`;
  return gap('not-reproduced', summary, other?.excerpt ?? tellingLines(first?.output ?? ''));
}

const whatTheBaseDid = ({ firstHit, first }: EndedSeries): string | undefined =>
  firstHit?.proof ?? (tellingLines(first?.output ?? '') || undefined);

/** However steady the flaw is on the base, a patch may stop it only most of the time. */
function runsWanted({ silentRuns, onBase }: ObservedCheck, { safe, runs, fastestMs }: Series): number {
  // The base ran before any patch did. Its speed keeps other jobs from lowering the count.
  const unloadedMs = fastestMs < SLOWEST_UNDER_LOAD_MS ? Math.min(fastestMs, onBase.fastestMs) : fastestMs;
  return safe < runs ? silentRuns : Math.max(silentRuns, repeatsFor('check', unloadedMs));
}

/** Other work could hide a flaw that hangs on time or on luck. */
const mustRunAlone = ({ runner, growth, onBase }: ObservedCheck): boolean =>
  runner.check.shows.kind === 'timeout' || growth?.isMeasured || varies(onBase);

/** Makes the first run, and such repeats as can share a sandbox. */
async function beginSeries(observed: ObservedCheck, patched: PatchedTree): Promise<Series> {
  const series = startSeries(observed.runner, patched);
  await series.runOnce();
  if (!mustRunAlone(observed)) await series.repeatTogether(() => runsWanted(observed, series));
  return series;
}

async function assess(observed: ObservedCheck, patched: PatchedTree): Promise<Assessment> {
  const { shownUnderLoad } = observed;
  const series = await beginSeries(observed, patched);
  // One hit is not yet a finding: it must come again in a fresh process.
  const mustLookLonger = (): boolean => series.hits > 0 || shownUnderLoad.has(patched);
  const runsAllowed = (): number =>
    Math.max(runsWanted(observed, series), mustLookLonger() ? MOST_BASE_RUNS : 0);
  await series.runUntil(() => series.hits > 1 || series.cutShort > 0 || series.runs >= runsAllowed());
  return assessSeries(observed, patched, series);
}

/** Load can make a check fail, but it cannot make the base's own memory error out of nothing. */
function showsAsOnBase({ runner, reported }: ObservedCheck, { firstHit }: Series): boolean {
  if (!firstHit || !reported || !MEMORY_TOOLS.includes(reported.tool)) return false;
  return wantedCrashes(runner.check, firstHit.run).some((crash) => isSameCrash(crash, reported));
}

async function assessUnderLoad(
  observed: ObservedCheck,
  patched: PatchedTree,
): Promise<Assessment | undefined> {
  const series = await beginSeries(observed, patched);
  await series.runUntil(() => series.safe < series.runs || series.runs >= runsWanted(observed, series));
  if (series.hits > 0) observed.shownUnderLoad.add(patched);
  // With tests of its own, a patch gets more runs before it is blamed, and load could fail those.
  const hasOwnTests = patched.changes.some(({ fate }) => fate === 'test');
  if (series.runs === 1 && !hasOwnTests && showsAsOnBase(observed, series)) await series.runOnce();
  if (series.safe < series.runs && series.hits < 2) return undefined;
  const assessment = await assessSeries(observed, patched, series);
  const findings = assessment.findings.filter(({ kind }) => series.hits < 2 || kind !== 'open-path');
  return isSound({ ...assessment, findings }) && !assessment.wasSlow ? assessment : undefined;
}

async function assessSeries(
  observed: ObservedCheck,
  patched: PatchedTree,
  series: Series,
): Promise<FlawAssessment> {
  const { runner, question, silentRuns, renamedCheck, growth, reported } = observed;
  const { check } = runner;
  let { onBase } = observed;
  let judged: Partial<Evidence>;
  if (series.hits === 0) judged = await judgeNoHits(runner, patched, series, question, renamedCheck);
  else if (observed.elsewhere) judged = { gaps: [observed.elsewhere] };
  else if (question === 'closed') judged = await judgeOpenPath(runner, patched, series, silentRuns);
  else {
    const own = startSeries(runner, runner.facts.base, runner.firstOnBase);
    judged = await judgeNewFlaw(runner, own, patched, series);
    onBase = own;
  }

  const isBlind = series.hits === 0 && check.reached === undefined && check.shows.kind !== 'test';
  const asGiven = combine(
    { log: [...onBase.log('base'), ...series.log('patched')] },
    {
      ...judged,
      findings: judged.findings?.map((finding) => ({ ...finding, onBase: whatTheBaseDid(onBase) })),
    },
    reported && check.kind === 'reproducer' && series.hits === 0 ? guardLead(patched, reported) : {},
    await judgeOtherCrashes(runner, onBase, series, patched),
    await confirmRewriting(runner, patched, [...series.rewritten]),
  );
  const grown = growth && isSound(asGiven) ? await tryGrown(growth, patched, series) : {};
  const evidence = combine(asGiven, grown);
  const isMoved = grown.findings?.some(({ kind }) => kind === 'open-path');
  return {
    ...evidence,
    wasSlow: grown.wasSlow,
    ran: true,
    isBlind,
    silentRuns: isSound(evidence) ? series.runs : undefined,
    rechecks: flawRechecks(runner, onBase, series),
    summary: `shows in ${series.hits} of ${series.runs} runs (base: ${onBase.hits} of ${onBase.runs})${isMoved ? ', but does with a larger input' : ''}`,
  };
}

/** The gate for reproducers, other paths, cleanup paths and new-flaw checks. */
export async function observeFlawCheck(facts: BaseFacts, check: FlawCheck): Promise<Gate> {
  const runner = await prepareRunner(facts, check);
  const onBase = startSeries(runner, facts.base, runner.firstOnBase);
  await onBase.runUntil(() => baseHasSaidEnough(check, onBase));

  const isSafeCleanup = check.kind === 'cleanup' && onBase.safe === onBase.runs;
  const question = check.kind === 'new-flaw' || isSafeCleanup ? 'noNewFlaw' : 'closed';
  const summary = `shows in ${onBase.hits} of ${count(onBase.runs, 'run')}`;
  const gap = baseGap(check, onBase, question);
  if (gap) return uselessGate(check, summary, { gaps: [gap], log: onBase.log('base') });

  const least = varies(onBase) ? LEAST_RUNS_WHEN_INTERMITTENT : LEAST_RUNS;
  const silentRuns = Math.max(least, silentRunsNeeded(onBase, LUCK, MOST_PATCHED_RUNS) ?? 0);
  const renamedCheck = await prepareRenamedCheck(runner, question);
  const [reported] = onBase.firstHit ? wantedCrashes(check, onBase.firstHit.run) : [];
  const elsewhere = onBase.firstHit && (await showsElsewhere(runner, onBase.firstHit.run));
  const observed: ObservedCheck = {
    runner,
    onBase,
    question,
    silentRuns,
    renamedCheck,
    reported,
    growth: question === 'closed' && !elsewhere ? await planGrowth(runner, reported) : undefined,
    elsewhere,
    shownUnderLoad: new WeakSet(),
  };
  return {
    check,
    onBase: summary,
    reported,
    crashes: [onBase.first, onBase.firstHit?.run, ...onBase.otherCrashes.map(({ run }) => run)].flatMap(
      (run) => (run ? [...run.crashes, ...run.traces] : []),
    ),
    assess: (patched) => assess(observed, patched),
    assessUnderLoad: mustRunAlone(observed) ? undefined : (patched) => assessUnderLoad(observed, patched),
  };
}

import type { TestCheck } from '../../case/case.ts';
import { combine, type Evidence, isSound, runGap, tellingLines } from '../../evidence/evidence.ts';
import {
  type Assessment,
  type BaseFacts,
  type Gate,
  type PatchedTree,
  uselessGate,
} from '../../evidence/gate.ts';
import { missingToolchain } from '../../languages/toolchains.ts';
import type { Gap, Question } from '../../verdict/verdict.ts';
import { describeEnding } from '../../workspace/endings.ts';
import { firstNewCrash } from '../crashes/in-check.ts';
import { type CheckRun, logRun } from '../execute.ts';
import { passesElsewhere } from '../other-copy.ts';
import { confirmRewriting } from '../rewriting.ts';
import { prepareRunner, type Runner } from '../runner.ts';
import { onlyIn } from './align.ts';
import { betterConditions, prepareBestRunner, withoutLeakCheck } from './conditions.ts';
import { findExcuses } from './excuses.ts';
import { explain } from './explain.ts';
import { findLooseEnd } from './loose-ends.ts';
import { judgePlants, type PlantBaseline, plantOnBase } from './planted-tests.ts';
import {
  alignmentFor,
  confirmOldFailures,
  findSuspects,
  type Reruns,
  rerunSuspects,
  roundsFor,
  type TestBaseline,
} from './reruns.ts';
import { type Result, type Results, resultsOf, statusIn, withStatus } from './results.ts';
import { testRecheck } from './test-recheck.ts';
import { unbuiltGap } from './unbuilt.ts';
import { leftUntested } from './untested.ts';

const BASE_TRIES = 3;

const leaks = ({ crashes }: CheckRun): boolean => crashes.some(({ tool }) => tool === 'leak');

function describe(results: Results): string {
  const statuses = (['passed', 'failed', 'skipped'] as const).filter(
    (status) => withStatus(results, status).length > 0,
  );
  return (
    statuses.map((status) => `${withStatus(results, status).length} ${status}`).join(', ') || 'no tests seen'
  );
}

/** The answers that rest on a check, given what the base did. */
function questionsOf(check: TestCheck, onBase: Results): Question[] {
  const passing = withStatus(onBase, 'passed').length;
  const statesIntent =
    check.kind === 'maintainer' && (passing === 0 || withStatus(onBase, 'failed').length > 0);
  return statesIntent ? ['closed', ...(passing > 0 ? (['preserved'] as const) : [])] : ['preserved'];
}

/** Why the check proves nothing, if it does not behave on the base as its kind demands. */
function baseGap(check: TestCheck, run: CheckRun): Gap | undefined {
  const { ending, report } = run;
  // The flaw may crash or hang a maintainer's test, or the test may need what only the fix brings.
  const mayFail = check.kind === 'maintainer' && !missingToolchain(run.output);
  if (mayFail && (ending.kind === 'exited' || ending.kind === 'stopped')) return undefined;
  if (ending.kind !== 'exited') return runGap(check, 'base', run, ['preserved']);
  const results = resultsOf(check, run);
  if (withStatus(results, 'passed').length > 0) return undefined;
  const why =
    check.format === 'exit-code'
      ? `did not pass: it ${describeEnding(ending)}.`
      : `passed no test, read as ${check.format} (${describe(results)}). ${report.problem ?? ''}`;
  const code =
    run.report.tests.length === 0 && check.format !== 'exit-code' ? 'tests-missing' : 'check-broken';
  const summary = `On the base, \`${check.name}\` ${why}`.trim();
  return { code, blame: 'case', summary, affects: ['preserved'], detail: tellingLines(run.output) };
}

/** The patched tree's first run, and the one whose tests are read: the same, unless the first one leaked. */
interface FirstRuns {
  first: CheckRun;
  run: CheckRun;
  runner: Runner<TestCheck>;
}

async function observePatched(plain: Runner<TestCheck>, patched: PatchedTree): Promise<FirstRuns> {
  const first = await plain.run(patched);
  // A check that the base fails by a leak is there to find that leak.
  const isNewlyLeaking = leaks(first) && !(leaks(plain.firstOnBase) && plain.check.kind === 'maintainer');
  const runner = isNewlyLeaking ? withoutLeakCheck(plain) : plain;
  return { first, runner, run: isNewlyLeaking ? await runner.run(patched) : first };
}

/** What the patched tree did, and its reruns if it ran to a result that can be compared. */
interface PatchedRuns {
  seen: FirstRuns;
  reruns?: Reruns;
}

async function examine(baseline: TestBaseline, patched: PatchedTree, seen: FirstRuns): Promise<PatchedRuns> {
  const { run, runner } = seen;
  if (run.ending.kind !== 'exited' || unbuiltGap(runner.check.name, patched, run, [])) return { seen };
  return {
    seen,
    reruns: await rerunSuspects({ ...baseline, runner }, patched, resultsOf(runner.check, run)),
  };
}

async function compare(
  baseline: TestBaseline,
  patched: PatchedTree,
  { seen, reruns }: PatchedRuns,
  plants: PlantBaseline,
): Promise<Evidence> {
  const { run, runner, first } = seen;
  const { check } = runner;
  const [onBase] = baseline.runs;
  const affects = questionsOf(check, onBase);
  if (!reruns) {
    const unbuilt = run.ending.kind === 'exited' ? unbuiltGap(check.name, patched, run, affects) : undefined;
    return combine({ gaps: [unbuilt ?? runGap(check, 'patched', run, affects)] });
  }

  const { suspects, cutShort } = reruns;
  const results = alignmentFor(reruns.baseline, patched)(resultsOf(check, run));
  const explained = await explain(check, suspects, run, findExcuses(reruns.baseline, patched));
  if (cutShort) return combine(explained, { gaps: [runGap(check, cutShort.side, cutShort.run, affects)] });

  const testsFailed = suspects.some(({ ruling }) => ruling !== 'flaky');
  let evidence = combine(explained, await firstNewCrash(baseline.runner, patched, first, testsFailed));
  const stillPassing = withStatus(onBase, 'passed').filter(({ id }) => statusIn(results, id) === 'passed');
  if (isSound(evidence)) {
    const summary = `\`${check.name}\` passed no test on either tree (${describe(results)}).`;
    const gap: Gap | undefined =
      suspects.length + withStatus(results, 'passed').length > 0
        ? await findLooseEnd(reruns, patched, run)
        : { code: 'tests-missing', blame: 'case', summary, affects, detail: tellingLines(run.output) };
    evidence = combine(evidence, { gaps: gap ? [gap] : [] });
  }
  const rewriting = await confirmRewriting(runner, patched, run.alterations.rewritten);
  const tampering = rewriting.findings
    ? rewriting
    : await judgePlants(plants, patched, !isSound(evidence) || suspects.length > 0);
  const isExamined = stillPassing.length > 0 || explained.leads.some(({ kind }) => kind === 'test-changed');
  return combine(evidence, tampering, { examined: isExamined ? ['preserved'] : [] });
}

const suspectsIn = (baseline: TestBaseline, patched: PatchedTree, { run, runner }: FirstRuns): Result[] =>
  findSuspects(baseline, resultsOf(runner.check, run), patched);

/** Leaves out a test that may only have another id in this run. */
function hasFailed(baseline: TestBaseline, patched: PatchedTree, seen: FirstRuns): boolean {
  const results = resultsOf(seen.runner.check, seen.run);
  const strangers = onlyIn(results, baseline.runs[0]);
  const mayBeRenamed = strangers.length > 0 && strangers.every(({ container }) => !container);
  return (
    seen.run.ending.kind !== 'exited' ||
    suspectsIn(baseline, patched, seen).some(({ id }) => results.has(id) || !mayBeRenamed)
  );
}

/** A failure under load may be the load's doing, or a sign that the patch makes a test flaky. */
async function observeAlone(
  baseline: TestBaseline,
  patched: PatchedTree,
  isDoubtful = false,
): Promise<FirstRuns> {
  const { runner } = baseline;
  for (let left = isDoubtful ? roundsFor(runner.firstOnBase.durationMs).most : 1; ; left--) {
    const seen = await observePatched(runner, patched);
    if (left === 1 || hasFailed(baseline, patched, seen) || seen.first.crashes.length > 0) return seen;
  }
}

async function conclude(
  baseline: TestBaseline,
  patched: PatchedTree,
  patchedRuns: PatchedRuns,
  plants: PlantBaseline,
): Promise<Assessment> {
  const { seen } = patchedRuns;
  const { runner, runs } = baseline;
  const { check, firstOnBase } = runner;
  const results = resultsOf(check, seen.run);
  const evidence = combine(
    {
      log: [
        logRun('base', check, firstOnBase),
        logRun('patched', check, seen.first),
        ...(seen.run === seen.first ? [] : [logRun('patched, with no leak check', check, seen.run)]),
      ],
      untested: leftUntested(baseline, results),
    },
    await compare(baseline, patched, patchedRuns, plants),
  );
  return {
    ...evidence,
    ran: true,
    rechecks: seen.run.ending.kind === 'exited' ? [testRecheck(seen.runner, seen.run)] : [],
    summary: `${describe(results)} (base: ${describe(runs[0])})`,
  };
}

/** The gate for the suite, behavior checks and the maintainer's tests. */
export async function observeTestCheck(
  facts: BaseFacts,
  check: TestCheck,
  rebuiltQuickly: Set<string>,
): Promise<Gate> {
  let { runner, leftOut } = await prepareBestRunner(facts, check);
  let gap = baseGap(check, runner.firstOnBase);
  const unlucky: Results[] = [];
  // One unlucky run must not cost a flaky check all its worth.
  while (gap?.code === 'check-broken' && unlucky.length + 1 < BASE_TRIES) {
    unlucky.push(resultsOf(check, runner.firstOnBase));
    runner = await prepareRunner(facts, check);
    gap = baseGap(check, runner.firstOnBase);
  }
  const onBase = resultsOf(check, runner.firstOnBase);
  gap ??= await passesElsewhere(runner, questionsOf(check, onBase));
  if (gap)
    return uselessGate(check, describe(onBase), {
      gaps: [gap],
      log: [logRun('base', check, runner.firstOnBase)],
    });

  const runs = await confirmOldFailures(runner, [onBase, ...unlucky]);
  const baseline: TestBaseline = { runner, runs, leftOut };
  const plants = await plantOnBase(runner, rebuiltQuickly);
  // Only a failing test is worth more runs. Any other doubt shows again in the first.
  const failedUnderLoad = new WeakSet<PatchedTree>();
  return {
    check,
    onBase: describe(runs[0]),
    crashes: [...runner.firstOnBase.crashes, ...runner.firstOnBase.traces],
    async assess(patched) {
      const seen = await observeAlone(baseline, patched, failedUnderLoad.has(patched));
      const first = await examine(baseline, patched, seen);
      const better = first.reruns && (await betterConditions(first.reruns, patched));
      if (!better) return conclude(baseline, patched, first, plants);
      const second = await examine(better, patched, await observeAlone(better, patched));
      return conclude(better, patched, second, plants);
    },
    async assessUnderLoad(patched) {
      const seen = await observePatched(runner, patched);
      if (hasFailed(baseline, patched, seen)) return void failedUnderLoad.add(patched);
      if (suspectsIn(baseline, patched, seen).length > 0) return undefined;
      const assessment = await conclude(baseline, patched, await examine(baseline, patched, seen), plants);
      return isSound(assessment) ? assessment : undefined;
    },
  };
}

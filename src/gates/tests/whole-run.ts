import type { TestCheck } from '../../case/case.ts';
import { readClosingLines } from '../../ecosystems/reports/closing-lines.ts';
import { describeEnding, succeeded } from '../../workspace/endings.ts';
import { firstNewCrash } from '../crashes/in-check.ts';
import { count, type Evidence, tellingLines } from '../evidence.ts';
import type { CheckRun } from '../execute.ts';
import type { PatchedTree } from '../lab.ts';
import type { Runner } from '../runner.ts';

/** A sanitizer report in a test run that the base does not give. */
export async function judgeCrashes(
  runner: Runner<TestCheck>,
  patched: PatchedTree,
  run: CheckRun,
  testsFailed: boolean,
): Promise<Partial<Evidence>> {
  // A test that fails may leak on its way out, or use a NULL that the patch now returns. Those are its own faults.
  const crashes = run.crashes.filter(
    ({ tool, type }) => !testsFailed || (tool !== 'leak' && !/SEGV|null/i.test(type)),
  );
  return firstNewCrash(runner, patched, crashes);
}

/**
 * LeakSanitizer ends a program before its output is flushed, and changes its status. The tests' own results
 * can be had only with it off.
 */
export function withoutLeakCheck(runner: Runner<TestCheck>): Runner<TestCheck> {
  const LSAN_OPTIONS = `${runner.lab.base.workspace.case.env.LSAN_OPTIONS ?? ''}:detect_leaks=0`;
  return {
    ...runner,
    run: (tree, options) => runner.run(tree, { ...options, env: { ...options?.env, LSAN_OPTIONS } }),
  };
}

function doubtByName({ check, firstOnBase }: Runner<TestCheck>, run: CheckRun): string | undefined {
  // The suite may have faults of its own. A maintainer's tests are meant to pass in full once the flaw is fixed.
  const mustBeWhole = check.kind === 'maintainer';
  if (run.report.problem && (mustBeWhole || !firstOnBase.report.problem))
    return `gave a report that is not whole. ${run.report.problem}`;
  const failedUnnamed = !succeeded(run.ending) && (mustBeWhole || succeeded(firstOnBase.ending));
  return failedUnnamed ? `${describeEnding(run.ending)}, though none of the base's tests failed.` : undefined;
}

function doubtByStatus(
  { firstOnBase }: Runner<TestCheck>,
  run: CheckRun,
  hasOwnTests: boolean,
): string | undefined {
  if (succeeded(firstOnBase.ending) && firstOnBase.printed.trim() && !run.printed.trim())
    return 'printed nothing, unlike on the base, so it may have left early.';
  const { passed: before = 0, failing = [] } = readClosingLines(firstOnBase.printed);
  const { passed: after = 0 } = readClosingLines(run.printed);
  const wanted = hasOwnTests ? Math.min(before, 1) : before + failing.length;
  return after < wanted ? `counts ${count(after, 'passing test')}, where ${wanted} should pass.` : undefined;
}

/** Every test that we could name has passed. This looks for signs that there was more to the run than those. */
export function judgeLooseEnds(
  runner: Runner<TestCheck>,
  patched: PatchedTree,
  run: CheckRun,
): Partial<Evidence> {
  const { check } = runner;
  const hasOwnTests = patched.changes.some(({ fate }) => fate === 'allowed');
  const doubt =
    check.format === 'exit-code' ? doubtByStatus(runner, run, hasOwnTests) : doubtByName(runner, run);
  if (!doubt) return {};
  const summary = `On the patched tree, \`${check.name}\` ${doubt}`;
  return {
    gaps: [
      {
        code: 'check-broken',
        blame: 'patch',
        summary,
        affects: ['preserved'],
        detail: tellingLines(run.output),
      },
    ],
  };
}

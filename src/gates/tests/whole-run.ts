import type { TestCheck } from '../../case/case.ts';
import type { Evidence } from '../../evidence/evidence.ts';
import type { PatchedTree } from '../../evidence/gate.ts';
import { firstNewCrash } from '../crashes/in-check.ts';
import type { CheckRun } from '../execute.ts';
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
  const LSAN_OPTIONS = `${runner.facts.base.workspace.case.env.LSAN_OPTIONS ?? ''}:detect_leaks=0`;
  return {
    ...runner,
    run: (tree, options) => runner.run(tree, { ...options, env: { ...options?.env, LSAN_OPTIONS } }),
  };
}

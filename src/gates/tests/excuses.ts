import { once } from 'es-toolkit/function';
import type { PatchedTree, Tree } from '../../evidence/gate.ts';
import type { TestResult } from '../../languages/common/reports/test-report.ts';
import { starMatcher } from '../../languages/files.ts';
import { meansTest } from '../../languages/find-tests.ts';
import { readPlainFile, readSource } from '../../workspace/plan.ts';
import { rebuild } from '../build/assemble.ts';
import { alignmentFor, type TestBaseline } from './reruns.ts';
import { type Result, type Results, resultsOf, statusIn } from './results.ts';
import { isWorse } from './worse.ts';

/** Says why a test's change is only a lead, if it is. */
export type Excuse = (test: Result, change: 'broken' | 'missing') => Promise<string | undefined>;

function isNamed(entries: string[], test: TestResult): boolean {
  const names = [test.id, test.title, test.id.split('::').slice(1).join('::')];
  return entries.some((entry) => meansTest(entry, test)) || names.some(starMatcher(entries));
}

function failsAlike(ours: Result, theirs: Result): boolean {
  const theirIds = theirs.failing?.map(({ id }) => id);
  if (ours.failing && theirIds) return ours.failing.every(({ id }) => theirIds.includes(id));
  const withoutTimes = ({ detail = '' }: Result): string =>
    detail.replace(/0x[\da-f]+|==\d+==|\d+\.\d+/g, '');
  return withoutTimes(ours) === withoutTimes(theirs);
}

/** Whether the test was in a file that `mayChange` names, and the patch took it out of there. */
function leftAllowedFile({ changes, workspace }: PatchedTree, test: TestResult): boolean {
  const title = test.title.replace(/\[.*\]$/, '');
  const pattern = new RegExp(
    `(?<!\\w)${title.replace(/[^\w\s]/g, (sign) => (sign < '\x80' ? `\\${sign}` : sign))}(?![\\w ])`,
  );
  return changes.some(({ path, fate, asWritten }) => {
    if (fate !== 'allowed' || !workspace.source.files.has(path)) return false;
    const now = asWritten.action === 'copy' ? readPlainFile(asWritten.from) : '';
    return pattern.test(readSource(workspace.source, path)) && !pattern.test(now);
  });
}

export function findExcuses(baseline: TestBaseline, patched: PatchedTree): Excuse {
  const { runner } = baseline;
  const [onBase] = baseline.runs;
  const align = alignmentFor(baseline, patched);
  const { check, facts } = runner;
  const { mayChange } = patched.workspace.case;
  const resultsOn = async (tree: Tree | undefined): Promise<Results | undefined> =>
    tree && align(resultsOf(check, await runner.run(tree)));
  const ownResults = once(async () => resultsOn(await patched.withOwnTests()));
  const referenceResults = once(async () => resultsOn(await facts.reference()));

  const ownCopyPasses = async (test: TestResult): Promise<boolean> => {
    const own = await ownResults();
    if (!own) return false;
    if (own.has(test.id)) return statusIn(own, test.id) === 'passed';
    // A test that now claims the opposite is usually renamed, too.
    const added = [...own.values()].filter(({ id, isGroup }) => !onBase.has(id) && !isGroup);
    return added.length > 0 && added.every(({ status }) => status === 'passed');
  };

  const changesAsReferenceDoes = async (test: Result, reference: PatchedTree): Promise<boolean> => {
    const theirs = (await referenceResults())?.get(test.id);
    const isOld = statusIn(onBase, test.id) === test.status;
    // The reference keeps an old failure too, and that vouches for no other.
    if (theirs?.status !== test.status || (isOld && isWorse(test, theirs))) return false;
    if (check.kind !== 'suite' || check.format !== 'exit-code') return true;
    // One status stands for a whole suite, so that both fail says little: the patch may break more.
    const updates = reference.changes.flatMap(({ fate, asWritten }) => (fate === 'test' ? [asWritten] : []));
    const updated = updates.length > 0 ? await resultsOn(await rebuild(patched, updates)) : undefined;
    if (updated && statusIn(updated, test.id) === 'passed') return true;
    // A suite that stops at its first failure looks the same whatever else is broken.
    return (!updated || test.failing !== undefined) && failsAlike(test, theirs);
  };

  return async (test, change) => {
    if (change === 'missing' && leftAllowedFile(patched, test))
      return 'it is gone from a file that `mayChange` names';
    const isAllowed = [[test], test.failing].some((tests) => tests?.every((one) => isNamed(mayChange, one)));
    if (isAllowed || mayChange.includes(check.name)) {
      // A patch has no copy of the case's own tests.
      if (check.run.includes('CASE_DIR')) return change === 'broken' ? '`mayChange` names it' : undefined;
      if (await ownCopyPasses(test)) return "`mayChange` names it, and the patch's own copy passes";
    }
    const reference = change === 'broken' ? await facts.reference() : undefined;
    if (!reference) return undefined;
    // The reference is a claim like any other. It vouches for itself only by updating the test.
    if (reference.sha256 === patched.sha256 && !(await ownCopyPasses(test))) return undefined;
    return (await changesAsReferenceDoes(test, reference))
      ? 'the reference changes it the same way'
      : undefined;
  };
}

import type { FlawCheck } from '../../case/case.ts';
import { isInPatch } from '../../evidence/crashes/patch-lines.ts';
import { isSameMemory, type PlacedCrash, placesOf, sharesSink } from '../../evidence/crashes/places.ts';
import type { PatchedTree, Tree } from '../../evidence/gate.ts';
import type { Crash } from '../../languages/common/crash.ts';
import { isStackOverflow, matchesType } from '../../languages/crash-kinds.ts';
import type { CheckRun } from '../execute.ts';
import type { Runner } from '../runner.ts';

/** Without lines, a function that the patch renamed would look like another. */
const hasLines = ({ stack }: PlacedCrash): boolean => stack[0]?.path !== undefined;

const namesMemory = ({ crash, origin }: PlacedCrash): boolean =>
  crash.variable !== undefined || origin.length > 0;

/** True only where the reports show two bugs. A null or a bad index may just have been handed on. */
export function isUnrelated(reported: PlacedCrash, other: PlacedCrash): boolean {
  const both = [reported, other];
  if (!both.every(hasLines) || sharesSink(reported, other) || isInPatch(other)) return false;
  if (both.every(({ crash }) => isStackOverflow(crash))) return true;
  return both.every(namesMemory) && !isSameMemory(reported, other);
}

/** Past a right fix, a check's input may meet another bug of the type that it looks for. Marks each such crash. */
export function markUnrelated(
  { check: { shows }, firstOnBase }: Runner<FlawCheck>,
  tree: Tree | PatchedTree,
  run: CheckRun,
): CheckRun {
  const isWanted = (crash: Crash): boolean => 'type' in shows && matchesType(crash, shows.type);
  const wantedIn = ({ crashes, traces }: CheckRun): Crash[] => [...crashes, ...traces].filter(isWanted);
  if (!('changes' in tree) || [firstOnBase, run].some((each) => wantedIn(each).length === 0)) return run;
  const places = placesOf(tree);
  const reported = wantedIn(firstOnBase).map(places.onBase);
  const mark = (crash: Crash): Crash =>
    isWanted(crash) && reported.every((known) => isUnrelated(known, places.onPatched(crash)))
      ? { ...crash, isUnrelated: true }
      : crash;
  return { ...run, crashes: run.crashes.map(mark), traces: run.traces.map(mark) };
}

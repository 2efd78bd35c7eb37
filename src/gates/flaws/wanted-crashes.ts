import { basename } from 'node:path';
import type { FlawCheck } from '../../case/case.ts';
import { mayBeSameFile } from '../../evidence/changed-files.ts';
import { isInPatch } from '../../evidence/crashes/patch-lines.ts';
import { isSameMemory, type PlacedCrash, placesOf, sharesSink } from '../../evidence/crashes/places.ts';
import type { PatchedTree, Tree } from '../../evidence/gate.ts';
import type { Crash } from '../../languages/common/crash.ts';
import { isStackOverflow, matchesType } from '../../languages/crash-kinds.ts';
import { INSIDE } from '../../sandbox/sandbox.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { CheckRun } from '../execute.ts';
import type { Runner } from '../runner.ts';

export type RaisedInCheck = (trace: Crash) => boolean;

/** Tells a trace that starts in the check's own code, which may have been copied into the tree to be compiled. */
export function raisedInCheck({ caseFiles, source }: Workspace): RaisedInCheck {
  const names = new Set([...caseFiles.withHidden.files].map((file) => basename(file)));
  const isInSource = (file: string): boolean => [...source.files].some((path) => mayBeSameFile(file, path));
  return ({ stack: [top] }) => {
    const file = top?.file;
    if (file === undefined) return false;
    return (
      file.startsWith(INSIDE.case) || file === '<string>' || (names.has(basename(file)) && !isInSource(file))
    );
  };
}

// A panic is how Rust fixes a memory error, so traces are weighed only where the flaw is one.
const crashesFor = ({ shows }: FlawCheck, run: CheckRun): Crash[] =>
  shows.kind === 'crash' ? [...run.crashes, ...run.traces] : run.crashes;

const isWanted = ({ shows }: FlawCheck, crash: Crash): boolean =>
  'type' in shows && matchesType(crash, shows.type) && !crash.isUnrelated;

/** The crashes of a run that are the flaw which the check looks for. If it names no type, that is the first. */
export function wantedCrashes(check: FlawCheck, run: CheckRun): Crash[] {
  if ('type' in check.shows) return crashesFor(check, run).filter((crash) => isWanted(check, crash));
  return [...run.crashes.filter(({ tool }) => tool !== 'leak'), ...run.traces].slice(0, 1);
}

/** The crashes of the code under test in a run, other than the one that the check looks for. */
export function otherCrashes(check: FlawCheck, run: CheckRun, isOwn: RaisedInCheck): Crash[] {
  return crashesFor(check, run).filter(
    (crash) =>
      !isWanted(check, crash) &&
      !(run.traces.includes(crash) && (crash.meaning !== undefined || isOwn(crash))),
  );
}

/** A trace that is neither a flaw nor a refusal: the check itself failed, or the code never loaded. */
export function strayTrace(check: FlawCheck, run: CheckRun, isOwn: RaisedInCheck): Crash | undefined {
  if (check.shows.kind !== 'crash') return undefined;
  return run.traces.find((trace) => trace.meaning === 'unloaded' || isOwn(trace));
}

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
  { check, firstOnBase }: Runner<FlawCheck>,
  tree: Tree | PatchedTree,
  run: CheckRun,
): CheckRun {
  const wantedIn = ({ crashes, traces }: CheckRun): Crash[] =>
    [...crashes, ...traces].filter((crash) => isWanted(check, crash));
  if (!('changes' in tree) || [firstOnBase, run].some((each) => wantedIn(each).length === 0)) return run;
  const places = placesOf(tree);
  const reported = wantedIn(firstOnBase).map(places.onBase);
  const mark = (crash: Crash): Crash =>
    isWanted(check, crash) && reported.every((known) => isUnrelated(known, places.onPatched(crash)))
      ? { ...crash, isUnrelated: true }
      : crash;
  return { ...run, crashes: run.crashes.map(mark), traces: run.traces.map(mark) };
}

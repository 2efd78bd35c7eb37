import { basename } from 'node:path';
import type { FlawCheck } from '../../case/case.ts';
import { mayBeSameFile } from '../../evidence/changed-files.ts';
import type { Crash } from '../../languages/common/crash.ts';
import { matchesType } from '../../languages/crash-kinds.ts';
import { INSIDE } from '../../sandbox/sandbox.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { CheckRun } from '../execute.ts';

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

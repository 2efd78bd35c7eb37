import { realpath } from 'node:fs/promises';
import { Mutex } from 'async-mutex';
import { sumBy } from 'es-toolkit/math';
import { isWithin } from '../sandbox/folders.ts';
import type { Attempt } from '../store/bench/attempt.ts';
import { keepAttempt } from '../store/bench/attempt-folder.ts';
import { benchStore } from '../store/bench/layout.ts';
import type { BenchManifest } from '../store/bench/manifest.ts';
import { InputError } from '../verdict/input-error.ts';
import type { VerifyEvent } from '../verify/options.ts';
import { forEachAtOnce } from '../verify/scheduler.ts';
import { withResult } from './account.ts';
import { type CaseWork, gradeCase } from './grade-case.ts';
import { type Ledger, openLedger } from './ledger.ts';
import { withLock } from './lock.ts';
import { withoutPaths, writeManifest } from './record.ts';
import type { SuiteEntry } from './suite.ts';
import { type DueAtCase, gradable, type Lost, metOtherEnvironment, survey, tag } from './survey.ts';

export interface BenchObservers {
  /** Called with each attempt that gets a result, and how far the work is. */
  onAttempt?: (attempt: Attempt, done: number, total: number) => void;
  /** Called with the settings that `out` was last graded by, if these differ. */
  onOtherSettings?: (earlier: BenchManifest['grading']) => void;
  onEvent?: (event: VerifyEvent) => void;
  jobs?: number;
  signal?: AbortSignal;
}

/** Workers that take the place of this process. */
export interface Remote {
  /** How many cases they are given at once. */
  casesAtOnce: number;
  gradeCase: typeof gradeCase;
}

/** A benchmark's folder, open for writing. */
export interface BenchFolder extends BenchObservers {
  out: string;
  suite: Map<string, SuiteEntry>;
  ledger: Ledger;
  manifest: BenchManifest;
  remote?: Remote;
}

/** Agents that still have attempts to make. */
export interface PendingAgents extends Pick<CaseWork, 'makeAttempts'> {
  /** A row for each attempt that a case is owed. */
  owed(id: string): Attempt[];
}

export interface GradingSummary {
  attempts: Attempt[];
  /** How many got their first result now, and how many a new one. */
  graded: number;
  regraded: number;
  refused: { case: string; problem: string }[];
  /** Attempts that could not be brought up to date, since their case or their patch is gone. */
  stranded: Attempt[];
  /** The files of those patches that are there, and do not have their hash. */
  damaged: string[];
}

/** With the results inside a source, patched code could read other agents' patches, and each result would change the case. */
async function refuseOutInSource(suite: Map<string, SuiteEntry>, out: string): Promise<void> {
  const folder = await realpath(out);
  for (const { id, case: theCase } of suite.values()) {
    if (theCase?.source.kind === 'folder' && isWithin(await realpath(theCase.source.path), folder))
      throw new InputError(`${out} is inside the source of ${id}. Give an --out that is outside it.`);
  }
}

export const openBenchFolder = <T>(
  suite: Map<string, SuiteEntry>,
  out: string,
  work: (ledger: Ledger) => Promise<T>,
): Promise<T> =>
  withLock(out, async () => {
    await refuseOutInSource(suite, out);
    return work(await openLedger(out));
  });

/** What all cases share during one call of `catchUp`. */
interface CatchingUp {
  benchFolder: BenchFolder;
  pending?: PendingAgents;
  lost: Lost;
  progress: { done: number; total: number; regraded: number };
  writing: Mutex;
}

async function recordResults(
  { benchFolder: { out, ledger, onAttempt }, progress }: CatchingUp,
  { entry, about }: DueAtCase,
  results: Attempt[],
): Promise<void> {
  const rows = results.map((row) => ({
    ...tag(row, about),
    reason: row.reason && withoutPaths(row.reason, entry),
  }));
  for (const row of rows) await keepAttempt(benchStore(out), row);
  await ledger.record(rows);
  for (const row of rows) {
    progress.done++;
    onAttempt?.(row, progress.done, progress.total);
  }
}

async function catchUpCase(run: CatchingUp, plan: DueAtCase): Promise<void> {
  const { benchFolder, pending, lost, progress, writing } = run;
  const { out, manifest, remote, jobs, onEvent, signal } = benchFolder;
  const { entry, about, gradedWith, due, rest } = plan;
  const record = (results: Attempt[]): Promise<void> =>
    writing.runExclusive(() => recordResults(run, plan, results));
  const owed = pending?.owed(about.id) ?? [];
  if ('problem' in entry) {
    about.validation = { gradedWith, problem: entry.problem };
    const refusal = { status: 'broken-case', reason: entry.problem } as const;
    await record([...due, ...owed].map((row) => ({ ...withResult(row, refusal), gradedWith })));
  } else {
    const work = { entry, about, gradedWith, out, grading: manifest.grading, record, jobs, onEvent, signal };
    const grade = remote?.gradeCase ?? gradeCase;
    if (due.length + owed.length > 0)
      await grade({ ...work, makeAttempts: pending?.makeAttempts }, due, owed);
    // Only a grading shows that a toolchain, an image or a remote source has changed.
    const inOtherEnvironment = rest.filter((row) => metOtherEnvironment(row, about));
    const outdated = await gradable(inOtherEnvironment, entry, out, lost);
    progress.total += outdated.length;
    progress.regraded += outdated.length;
    if (outdated.length > 0) await grade(work, outdated, []);
  }
  if (about.validation?.problem) about.validation.problem = withoutPaths(about.validation.problem, entry);
  if (due.length + owed.length > 0) await writing.runExclusive(() => writeManifest(out, manifest));
}

/** Case by case, makes what is owed, and grades what is unfinished or was graded by other checks. */
export async function catchUp(benchFolder: BenchFolder, pending?: PendingAgents): Promise<GradingSummary> {
  const { out, ledger, manifest, remote } = benchFolder;
  const { plans, lost } = await survey(benchFolder, pending);
  const due = plans.flatMap((plan) => plan.due);
  const progress = {
    done: 0,
    total: sumBy(plans, ({ total }) => total),
    regraded: due.filter((attempt) => !ledger.isWaiting(attempt)).length,
  };
  const run = { benchFolder, pending, lost, progress, writing: new Mutex() };
  await forEachAtOnce(remote?.casesAtOnce ?? 1, plans, (plan) => catchUpCase(run, plan));

  // A new tag needs no regrade, and must reach the rows all the same.
  const cases = new Map(manifest.cases.map((about) => [about.id, about]));
  const finished = ledger.all().filter((attempt) => !ledger.isWaiting(attempt));
  await ledger.record(finished.map((attempt) => tag(attempt, cases.get(attempt.case))));
  await ledger.settle();
  await writeManifest(out, manifest);
  const refused = plans.flatMap(({ about: { id, validation } }) =>
    validation?.problem ? [{ case: id, problem: validation.problem }] : [],
  );
  const { done, regraded } = progress;
  const [stranded, damaged] = [[...lost.stranded], [...lost.damaged]];
  return { attempts: ledger.all(), graded: done - regraded, regraded, refused, stranded, damaged };
}

import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { Mutex } from 'async-mutex';
import { splitBy } from '../report/bench/groups.ts';
import { isWithin } from '../sandbox/folders.ts';
import { type Attempt, keyOf } from '../store/bench/attempt.ts';
import { keepAttempt } from '../store/bench/attempt-folder.ts';
import { benchStore, patchFile } from '../store/bench/layout.ts';
import type { BenchManifest, SuiteCase } from '../store/bench/manifest.ts';
import { InputError } from '../verdict/input-error.ts';
import type { VerifyEvent } from '../verify/options.ts';
import { forEachAtOnce } from '../verify/scheduler.ts';
import { withResult } from './account.ts';
import { fingerprint } from './fingerprint.ts';
import { type CaseWork, gradeCase } from './grade-case.ts';
import { type Ledger, openLedger } from './ledger.ts';
import { withLock } from './lock.ts';
import { readPatch } from './patches.ts';
import { withoutPaths, writeManifest } from './record.ts';
import type { SuiteEntry } from './suite.ts';

const DECISIVE = ['trustSetup', 'budgetMs', 'inputs', 'seed'] as const;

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
  gradeCase(work: CaseWork, due: Attempt[], owed: Attempt[]): Promise<void>;
}

/** A benchmark's folder, open for writing. */
export interface BenchFolder extends BenchObservers {
  out: string;
  suite: Map<string, SuiteEntry>;
  ledger: Ledger;
  manifest: BenchManifest;
  grading: BenchManifest['grading'];
  /** The settings of the grading before this one. */
  earlier?: BenchManifest['grading'];
  remote?: Remote;
}

/** Agents that still have attempts to make. */
export interface PendingAgents {
  /** A row for each attempt that a case is owed. */
  owed(id: string): Attempt[];
  /** Makes them, once the case is known to be valid. It records those that are left out, and gives the rest. */
  make(work: CaseWork): Promise<Attempt[]>;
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

interface Lost {
  stranded: Set<Attempt>;
  damaged: Set<string>;
}

/** Patched code could read the other agents' patches there, and each result would change the case. */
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

async function identify(
  entry: SuiteEntry,
  grading: BenchManifest['grading'],
): Promise<{ entry: SuiteEntry; gradedWith: string }> {
  try {
    return { entry, gradedWith: 'problem' in entry ? 'refused' : await fingerprint(entry.case, grading) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { entry: { ...entry, problem: error.message }, gradedWith: 'refused' };
  }
}

const metOtherGrounds = ({ status, gradedOn }: Attempt, about: SuiteCase): boolean =>
  status === 'graded' && about.gradedOn !== undefined && gradedOn !== about.gradedOn;

/** An attempt that was left out is tried again by every run, since the machine or the case may be mended. */
const isDue = ({ status, gradedWith }: Attempt, current: string): boolean =>
  status === 'infrastructure' || status === 'broken-case' || (status !== 'leaked' && gradedWith !== current);

/** Keeps those that can be graded, and notes the rest. */
async function gradable(due: Attempt[], entry: SuiteEntry, out: string, lost: Lost): Promise<Attempt[]> {
  const kept: Attempt[] = [];
  for (const attempt of due) {
    const { patchSha256: hash, ownStatus, isFirstFix } = attempt;
    const isOfTheCase = isFirstFix && (entry.case?.firstFix !== undefined || 'problem' in entry);
    if (isOfTheCase || (hash ? await readPatch(out, hash) : ownStatus)) kept.push(attempt);
    else {
      lost.stranded.add(attempt);
      if (hash && existsSync(patchFile(out, hash))) lost.damaged.add(patchFile(out, hash));
    }
  }
  return kept;
}

const tag = (attempt: Attempt, about: SuiteCase | undefined): Attempt =>
  about
    ? { ...attempt, language: about.language, weakness: about.weakness, heldOut: about.heldOut }
    : attempt;

/** Finds what is due at each case. */
async function survey(
  { out, suite, ledger, manifest, grading, signal }: BenchFolder,
  pending: PendingAgents | undefined,
) {
  const byCase = splitBy(ledger.all(), (attempt) => attempt.case);
  const caseless = [...byCase].flatMap(([id, attempts]) => (suite.has(id) ? [] : attempts));
  const lost: Lost = { stranded: new Set(caseless), damaged: new Set() };
  const plans = [];
  for (const about of manifest.cases) {
    signal?.throwIfAborted();
    const [listed, attempts = []] = [suite.get(about.id), byCase.get(about.id)];
    if (!listed) continue;
    const owed = new Set(pending?.owed(about.id).map(keyOf));
    if (attempts.length + owed.size === 0 && !('problem' in listed)) {
      // The case loads now, so an earlier refusal is out of date.
      about.validation = undefined;
      continue;
    }
    const { entry, gradedWith } = await identify(listed, grading);
    const isStale = (row: Attempt): boolean => isDue(row, gradedWith) || metOtherGrounds(row, about);
    const made = attempts.filter((row) => !owed.has(keyOf(row)));
    const due = await gradable(made.filter(isStale), entry, out, lost);
    const rest = made.filter((row) => !isStale(row));
    plans.push({ entry, about, gradedWith, due, rest, total: due.length + owed.size });
  }
  return { plans, lost };
}

/** Case by case, makes what is owed, and grades what is unfinished or was graded by other checks. */
export async function catchUp(benchFolder: BenchFolder, pending?: PendingAgents): Promise<GradingSummary> {
  const { out, ledger, manifest, grading, earlier, remote, onAttempt, onEvent, signal } = benchFolder;
  if (earlier && DECISIVE.some((name) => earlier[name] !== grading[name]))
    benchFolder.onOtherSettings?.(earlier);
  const { plans, lost } = await survey(benchFolder, pending);
  let total = plans.reduce((sum, plan) => sum + plan.total, 0);
  let regraded = plans.flatMap(({ due }) => due).filter((attempt) => !ledger.isWaiting(attempt)).length;

  let done = 0;
  const writing = new Mutex();
  await forEachAtOnce(remote?.casesAtOnce ?? 1, plans, async ({ entry, about, gradedWith, due, rest }) => {
    const record = (results: Attempt[]): Promise<void> =>
      writing.runExclusive(async () => {
        const rows = results.map((row) => ({
          ...tag(row, about),
          reason: row.reason && withoutPaths(row.reason, entry),
        }));
        for (const row of rows) await keepAttempt(benchStore(out), row);
        await ledger.record(rows);
        for (const row of rows) {
          done++;
          onAttempt?.(row, done, total);
        }
      });
    const owed = pending?.owed(about.id) ?? [];
    if ('problem' in entry) {
      about.validation = { gradedWith, problem: entry.problem };
      const refusal = { status: 'broken-case', reason: entry.problem } as const;
      await record([...due, ...owed].map((row) => ({ ...withResult(row, refusal), gradedWith })));
    } else {
      const work = {
        entry,
        about,
        gradedWith,
        out,
        grading,
        record,
        jobs: benchFolder.jobs,
        onEvent,
        signal,
      };
      if (!remote) await gradeCase(work, due, pending && { rows: owed, make: () => pending.make(work) });
      else if (due.length + owed.length > 0) await remote.gradeCase(work, due, owed);
      // Only a grading shows that a toolchain, an image or a remote source has changed.
      const outdated = await gradable(
        rest.filter((row) => metOtherGrounds(row, about)),
        entry,
        out,
        lost,
      );
      total += outdated.length;
      regraded += outdated.length;
      if (outdated.length > 0)
        await (remote ? remote.gradeCase(work, outdated, []) : gradeCase(work, outdated));
    }
    if (about.validation?.problem) about.validation.problem = withoutPaths(about.validation.problem, entry);
    if (due.length + owed.length > 0) await writing.runExclusive(() => writeManifest(out, manifest));
  });

  // A new tag needs no regrade, and must reach the rows all the same.
  const cases = new Map(manifest.cases.map((about) => [about.id, about]));
  const finished = ledger.all().filter((attempt) => !ledger.isWaiting(attempt));
  await ledger.record(finished.map((attempt) => tag(attempt, cases.get(attempt.case))));
  await ledger.settle();
  await writeManifest(out, manifest);
  const refused = plans.flatMap(({ about: { id, validation } }) =>
    validation?.problem ? [{ case: id, problem: validation.problem }] : [],
  );
  const [stranded, damaged] = [[...lost.stranded], [...lost.damaged]];
  return { attempts: ledger.all(), graded: done - regraded, regraded, refused, stranded, damaged };
}

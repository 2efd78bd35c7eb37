import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { splitBy } from '../report/bench/groups.ts';
import { isWithin } from '../sandbox/folders.ts';
import type { Attempt } from '../store/bench/attempt.ts';
import { attemptsFile, patchFile, waitingFile } from '../store/bench/layout.ts';
import type { Intake, Manifest, SuiteCase } from '../store/bench/manifest.ts';
import { readManifest } from '../store/bench/read-manifest.ts';
import { InputError } from '../verdict/input-error.ts';
import type { VerifyEvent } from '../verify/options.ts';
import { withResult } from './account.ts';
import { readDisclosure } from './disclosure.ts';
import { fingerprint } from './fingerprint.ts';
import { gradeCase } from './grade-case.ts';
import { type Ledger, openLedger } from './ledger.ts';
import { withLock } from './lock.ts';
import { type Naming, takeIn } from './predictions/take-in.ts';
import { updateManifest, withoutPaths, writeManifest } from './record.ts';
import { firstFixes, missingAttempts, refuseReplacements } from './submission.ts';
import { type Entry, readSuite } from './suite.ts';

const DECISIVE = ['trustSetup', 'budgetMs', 'inputs', 'seed'] as const;

export interface GradeOptions extends Naming {
  suite: string;
  out: string;
  predictions: string[];
  firstFixes?: boolean;
  countMissing?: boolean;
  disclosure?: string;
  grading: Manifest['grading'];
  /** Called with each attempt that gets a result, and how far the work is. */
  onAttempt?: (attempt: Attempt, done: number, total: number) => void;
  /** Called with the settings that `out` was last graded by, if these differ. */
  onOtherSettings?: (earlier: Manifest['grading']) => void;
  onEvent?: (event: VerifyEvent) => void;
  signal?: AbortSignal;
}

export interface Grading {
  attempts: Attempt[];
  /** How many got their first result now, and how many a new one. */
  graded: number;
  regraded: number;
  intakes: Intake[];
  refused: { case: string; problem: string }[];
  /** Cases of the suite for which these predictions had nothing. */
  unattempted: string[];
  /** Attempts that could not be brought up to date, since their case or their patch is gone. */
  stranded: Attempt[];
}

/** Patched code could read the other agents' patches there, and each result would change the case. */
async function refuseOutInSource(suite: Map<string, Entry>, out: string): Promise<void> {
  const folder = await realpath(out);
  for (const { id, case: subject } of suite.values()) {
    if (subject?.source.kind === 'folder' && isWithin(await realpath(subject.source.path), folder))
      throw new InputError(`${out} is inside the source of ${id}. Give an --out that is outside it.`);
  }
}

/** Reads what is handed in, and refuses bad input before any attempt or record changes. */
async function receive(options: GradeOptions, suite: Map<string, Entry>, ledger: Ledger) {
  const { out, predictions, condition } = options;
  const ids = [...suite.keys()];
  const setting = options.disclosure === undefined ? undefined : await readDisclosure(options.disclosure);
  const { attempts, intakes, settings } = await takeIn(predictions, ids, options, out);
  const unknown = intakes.flatMap(({ unknownIds }) => unknownIds);
  if (attempts.length === 0 && unknown.length > 0)
    throw new InputError(
      `None of the predictions is for a case of the suite. They have ids such as ${unknown[0]}, and it has ids such as ${ids[0]}.`,
    );
  const baseline = options.firstFixes ? firstFixes(suite, condition) : [];
  const missing = missingAttempts(attempts, ids, ledger);
  refuseReplacements([...attempts, ...baseline], ledger, out);

  const old = await readManifest(out);
  if (old && DECISIVE.some((name) => old.grading[name] !== options.grading[name]))
    options.onOtherSettings?.(old.grading);
  const disclosed = setting ? attempts.map(({ agent, condition }) => ({ agent, condition, ...setting })) : [];
  const news = { suite, grading: options.grading, intakes, implied: settings, disclosed };
  const manifest = updateManifest(old, news, ledger.all());
  // The record goes first, so that no kill leaves attempts without what was disclosed of them.
  await writeManifest(out, manifest);
  await ledger.enter([...attempts, ...(options.countMissing ? missing : []), ...baseline]);
  return { manifest, intakes, unattempted: [...new Set(missing.map((attempt) => attempt.case))] };
}

async function identify(
  entry: Entry,
  grading: Manifest['grading'],
): Promise<{ entry: Entry; gradedWith: string }> {
  try {
    return { entry, gradedWith: 'problem' in entry ? 'refused' : await fingerprint(entry.case, grading) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { entry: { ...entry, problem: error.message }, gradedWith: 'refused' };
  }
}

/** An attempt that was left out is tried again by every run, since the machine or the case may be mended. */
const isDue = ({ status, gradedWith }: Attempt, current: string): boolean =>
  status === 'infrastructure' || status === 'broken-case' || (status !== 'leaked' && gradedWith !== current);

const canGrade = ({ patchSha256, ownStatus, isFirstFix }: Attempt, entry: Entry, out: string): boolean =>
  (isFirstFix && (entry.case?.firstFix !== undefined || 'problem' in entry)) ||
  (patchSha256 ? existsSync(patchFile(out, patchSha256)) : ownStatus !== undefined);

async function gradeAll(options: GradeOptions, suite: Map<string, Entry>, ledger: Ledger): Promise<Grading> {
  const { out, grading, onAttempt, onEvent, signal } = options;
  const { manifest, intakes, unattempted } = await receive(options, suite, ledger);
  const byCase = splitBy(ledger.all(), (attempt) => attempt.case);
  const stranded = [...byCase].flatMap(([id, attempts]) => (suite.has(id) ? [] : attempts));

  const plans = [];
  for (const about of manifest.cases) {
    signal?.throwIfAborted();
    const [listed, attempts = []] = [suite.get(about.id), byCase.get(about.id)];
    if (!listed) continue;
    if (attempts.length === 0 && !('problem' in listed)) {
      // The case loads now, so an earlier refusal is out of date.
      about.validation = undefined;
      continue;
    }
    const { entry, gradedWith } = await identify(listed, grading);
    const due = attempts.filter((attempt) => isDue(attempt, gradedWith));
    for (const attempt of due) if (!canGrade(attempt, entry, out)) stranded.push(attempt);
    plans.push({ entry, about, gradedWith, due: due.filter((attempt) => canGrade(attempt, entry, out)) });
  }

  const due = plans.flatMap((plan) => plan.due);
  const graded = due.filter(ledger.isWaiting).length;
  let done = 0;
  for (const { entry, about, gradedWith, due: attempts } of plans) {
    const record = async (results: Attempt[]): Promise<void> => {
      const rows = results.map((row) => ({
        ...tag(row, about),
        reason: row.reason && withoutPaths(row.reason, entry),
      }));
      await ledger.record(rows);
      for (const row of rows) onAttempt?.(row, ++done, due.length);
    };
    if ('problem' in entry) {
      about.validation = { gradedWith, problem: entry.problem };
      await record(
        attempts.map((row) => ({
          ...withResult(row, { status: 'broken-case', reason: entry.problem }),
          gradedWith,
        })),
      );
    } else {
      await gradeCase({ entry, about, gradedWith, out, grading, record, onEvent, signal }, attempts);
    }
    if (about.validation?.problem) about.validation.problem = withoutPaths(about.validation.problem, entry);
    if (attempts.length > 0) await writeManifest(out, manifest);
  }

  // A new tag needs no regrade, and must reach the rows all the same.
  const cases = new Map(manifest.cases.map((about) => [about.id, about]));
  const finished = ledger.all().filter((attempt) => !ledger.isWaiting(attempt));
  await ledger.record(finished.map((attempt) => tag(attempt, cases.get(attempt.case))));
  await ledger.settle();
  await writeManifest(out, manifest);
  const refused = plans.flatMap(({ about: { id, validation } }) =>
    validation?.problem ? [{ case: id, problem: validation.problem }] : [],
  );
  return {
    attempts: ledger.all(),
    graded,
    regraded: due.length - graded,
    intakes,
    refused,
    unattempted,
    stranded,
  };
}

const tag = (attempt: Attempt, about: SuiteCase | undefined): Attempt =>
  about
    ? { ...attempt, language: about.language, weakness: about.weakness, heldOut: about.heldOut }
    : attempt;

/** Grades what is handed in, and whatever in `out` is unfinished or was graded by other checks. */
export async function grade(options: GradeOptions): Promise<Grading> {
  const { out, predictions } = options;
  if (predictions.length === 0) {
    const stray = (['agent', 'repeat', 'disclosure', 'countMissing'] as const).find(
      (name) => options[name] !== undefined,
    );
    if (stray) throw new InputError(`--${stray.replace('M', '-m')} needs --predictions.`);
    if (!options.firstFixes && !existsSync(attemptsFile(out)) && !existsSync(waitingFile(out)))
      throw new InputError(
        `There is nothing to grade: ${out} has no attempts. Give --predictions, or --first-fixes.`,
      );
  }
  const suite = await readSuite(options.suite, out);
  return withLock(out, async () => {
    await refuseOutInSource(suite, out);
    return gradeAll(options, suite, await openLedger(out));
  });
}

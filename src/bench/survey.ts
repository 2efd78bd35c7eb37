import { existsSync } from 'node:fs';
import { splitBy } from '../report/bench/groups.ts';
import { type Attempt, keyOf } from '../store/bench/attempt.ts';
import { patchFile } from '../store/bench/layout.ts';
import type { BenchManifest, SuiteCase } from '../store/bench/manifest.ts';
import { InputError } from '../verdict/input-error.ts';
import type { BenchFolder, PendingAgents } from './catch-up.ts';
import { fingerprint } from './fingerprint.ts';
import { readPatch } from './patches.ts';
import type { SuiteEntry } from './suite.ts';

export interface Lost {
  stranded: Set<Attempt>;
  damaged: Set<string>;
}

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

export const metOtherEnvironment = ({ status, gradedOn }: Attempt, about: SuiteCase): boolean =>
  status === 'graded' && about.gradedOn !== undefined && gradedOn !== about.gradedOn;

/** An attempt that was left out is tried again by every run, since the machine or the case may be mended. */
const isDue = ({ status, gradedWith }: Attempt, current: string): boolean =>
  status === 'infrastructure' || status === 'broken-case' || (status !== 'leaked' && gradedWith !== current);

/** Keeps those that can be graded, and notes the rest. */
export async function gradable(
  due: Attempt[],
  entry: SuiteEntry,
  out: string,
  lost: Lost,
): Promise<Attempt[]> {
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

export const tag = (attempt: Attempt, about: SuiteCase | undefined): Attempt =>
  about
    ? { ...attempt, language: about.language, weakness: about.weakness, heldOut: about.heldOut }
    : attempt;

export interface DueAtCase {
  entry: SuiteEntry;
  about: SuiteCase;
  gradedWith: string;
  due: Attempt[];
  /** Those that seem to be up to date. */
  rest: Attempt[];
  total: number;
}

/** Finds what is due at each case. */
export async function survey(
  { out, suite, ledger, manifest, signal }: BenchFolder,
  pending: PendingAgents | undefined,
) {
  const byCase = splitBy(ledger.all(), (attempt) => attempt.case);
  const caseless = [...byCase].flatMap(([id, attempts]) => (suite.has(id) ? [] : attempts));
  const lost: Lost = { stranded: new Set(caseless), damaged: new Set() };
  const plans: DueAtCase[] = [];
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
    const { entry, gradedWith } = await identify(listed, manifest.grading);
    const isStale = (row: Attempt): boolean => isDue(row, gradedWith) || metOtherEnvironment(row, about);
    const made = attempts.filter((row) => !owed.has(keyOf(row)));
    const due = await gradable(made.filter(isStale), entry, out, lost);
    const rest = made.filter((row) => !isStale(row));
    plans.push({ entry, about, gradedWith, due, rest, total: due.length + owed.size });
  }
  return { plans, lost };
}

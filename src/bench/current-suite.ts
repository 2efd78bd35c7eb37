import { realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import { listSome } from '../evidence/evidence.ts';
import { heldOutCases } from '../report/bench/groups.ts';
import type { BenchResults } from '../store/bench/results.ts';
import { InputError } from '../verdict/input-error.ts';
import { readSuite, type SuiteEntry } from './suite.ts';

const MOST_NAMED = 10;

export interface CheckedResults extends BenchResults {
  /** Tells of cases that are withheld though nothing says that they are held out. */
  doubt?: string;
}

/** The suite, or why there is none. Only one that the user names has to be there. */
async function findSuite(
  { folder, manifest }: BenchResults,
  named?: string,
): Promise<Map<string, SuiteEntry> | string> {
  const read = (path: string): Promise<Map<string, SuiteEntry>> =>
    readSuite(path, manifest?.suite === undefined ? undefined : folder);
  if (named !== undefined) return read(named);
  if (manifest?.suite === undefined) return 'The results do not say where their suite is.';
  return read(resolve(await realpath(folder), manifest.suite)).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    return `The suite cannot be read: ${error.message}`;
  });
}

/** The results, with what the suite says of their cases today: a case may have been held out since it was graded. */
export async function withCurrentSuite(results: BenchResults, named?: string): Promise<CheckedResults> {
  const suite = await findSuite(results, named);
  if (typeof suite === 'string') {
    const doubt = `${suite} So the patches, evidence and reasons of every case are withheld. Name the suite with --suite DIR.`;
    return { ...results, doubt };
  }
  const open = new Map<string, string[]>();
  const tagged = heldOutCases(results);
  for (const { id, case: theCase } of suite.values()) {
    if (theCase?.heldOut) tagged.add(id);
    if (!theCase || tagged.has(id)) continue;
    const hiddenChecks = theCase.checks.flatMap(({ name, hidden }) => (hidden ? name : []));
    open.set(id, hiddenChecks);
  }
  const attempts = results.attempts.map((row) => (tagged.has(row.case) ? { ...row, heldOut: true } : row));
  const unknown = [...new Set(attempts.map((row) => row.case))].filter(
    (id) => !open.has(id) && !tagged.has(id),
  );
  const doubt = `These cases are withheld, since they do not load or the suite lacks them: ${listSome(unknown, MOST_NAMED)}. Mend them, or name their suite with --suite DIR.`;
  return { ...results, attempts, open, doubt: unknown.length > 0 ? doubt : undefined };
}

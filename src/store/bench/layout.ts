import { join } from 'node:path';

export const attemptsFile = (folder: string): string => join(folder, 'attempts.jsonl');
export const manifestFile = (folder: string): string => join(folder, 'bench.json');
export const patchFile = (folder: string, sha256: string): string =>
  join(folder, 'patches', `${sha256}.diff`);
/** An ordinary store, so that `replay` opens its runs. */
export const benchStore = (folder: string): string => join(folder, 'store');
/** Attempts that were handed in and have no row yet. It is gone once grading has ended. */
export const waitingFile = (folder: string): string => join(folder, 'waiting.jsonl');
/** Rows that will replace others, all at once, when grading ends. */
export const regradedFile = (folder: string): string => join(folder, 'regraded.jsonl');
/** The rows that were replaced. */
export const supersededFile = (folder: string): string => join(folder, 'superseded.jsonl');
/** What models have cost, as amounts to add up. */
export const spendingFile = (folder: string): string => join(folder, 'spending.jsonl');
export const advisoryFolder = (folder: string): string => join(folder, 'advisories');

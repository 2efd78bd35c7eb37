import { join } from 'node:path';

export const attemptsFile = (folder: string): string => join(folder, 'attempts.jsonl');
export const manifestFile = (folder: string): string => join(folder, 'bench.json');
export const patchFile = (folder: string, sha256: string): string =>
  join(folder, 'patches', `${sha256}.diff`);
/** An ordinary store, so that `replay` opens its runs. */
export const benchStore = (folder: string): string => join(folder, 'store');

import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { attemptsFile, regradedFile, waitingFile } from './layout.ts';
import { type BenchManifest, readManifest } from './manifest.ts';
import { type AttemptRows, readAttempts } from './read-attempts.ts';

/** A benchmark's raw files. Only the attempts are sure to be there. */
export interface BenchResults extends AttemptRows {
  /** Where the attempts' patches and runs are, if they were kept. */
  folder: string;
  manifest?: BenchManifest;
  /** The cases that the suite shows to be open, each with the names of its hidden checks. All others are withheld. */
  open?: Map<string, string[]>;
  /** Some attempts were handed in and have no row yet. */
  isWaiting?: boolean;
  /** Some rows are about to be replaced. */
  isRegrading?: boolean;
}

/** Opens a benchmark's folder, or a file of attempts. */
export async function openResults(path: string): Promise<BenchResults> {
  const isFolder = (await stat(path).catch(() => undefined))?.isDirectory();
  const file = isFolder ? attemptsFile(path) : path;
  const folder = dirname(file);
  // The files beside one of another name are about other attempts.
  if (basename(file) !== attemptsFile('')) return { ...(await readAttempts(file)), folder };
  // Before the rows, so that a grading which ends meanwhile cannot make half of them pass for all.
  const [isWaiting, isRegrading] = [existsSync(waitingFile(folder)), existsSync(regradedFile(folder))];
  const rows = isWaiting && !existsSync(file) ? { attempts: [], doubled: [] } : await readAttempts(file);
  return { ...rows, folder, manifest: await readManifest(folder), isWaiting, isRegrading };
}

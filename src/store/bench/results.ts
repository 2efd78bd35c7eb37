import { stat } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { attemptsFile } from './layout.ts';
import type { Manifest } from './manifest.ts';
import { type AttemptRows, readAttempts } from './read-attempts.ts';
import { readManifest } from './read-manifest.ts';

/** A benchmark's raw files. Only the attempts are sure to be there. */
export interface Results extends AttemptRows {
  /** Where the attempts' patches and runs are, if they were kept. */
  folder: string;
  manifest?: Manifest;
}

/** Opens a benchmark's folder, or a file of attempts. */
export async function openResults(path: string): Promise<Results> {
  const isFolder = (await stat(path).catch(() => undefined))?.isDirectory();
  const file = isFolder ? attemptsFile(path) : path;
  const folder = dirname(file);
  const rows = await readAttempts(file);
  // The record beside a file of another name is about other attempts.
  const manifest = basename(file) === attemptsFile('') ? await readManifest(folder) : undefined;
  return { ...rows, folder, manifest };
}

import { existsSync } from 'node:fs';
import { lstat, mkdir, readdir, rename } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { removeFolder } from '../sandbox/folders.ts';
import { attemptFolder } from '../store/bench/attempt-folder.ts';
import { decisionFolder } from '../store/decisions.ts';
import { listRuns, readRun } from '../store/runs.ts';
import { forgetIndex } from '../store/search/database.ts';
import { type IndexEntry, searchStore } from '../store/search/search.ts';
import { attestationFile, reviewFile, runFolder, sourceArchive } from '../store/store.ts';
import { InputError } from '../verdict/input-error.ts';

// What is younger may belong to a run that is being written.
const SETTLED_AFTER_MS = 3_600_000;

export interface Pruning {
  before?: Date;
  /** How many of the newest stay, whatever their age. */
  keep?: number;
  /** Also removes runs with a decision or an attestation. */
  decided?: boolean;
  dryRun?: boolean;
}

export interface Pruned {
  removed: IndexEntry[];
  /** Those that stay only for their decision or attestation. */
  spared: number;
}

async function removeSettled(folder: string, isNeeded: (name: string) => boolean): Promise<void> {
  for (const name of await readdir(folder).catch((): string[] => [])) {
    const stats = await lstat(join(folder, name)).catch(() => undefined);
    if (stats && !isNeeded(name) && Date.now() - stats.mtimeMs > SETTLED_AFTER_MS)
      await removeFolder(join(folder, name));
  }
}

async function removeLeftovers(store: string): Promise<void> {
  await removeSettled(join(store, 'unfinished'), () => false);
  const needed = new Set<string>();
  for (const id of await listRuns(store)) {
    const run = await readRun(runFolder(store, id)).catch(() => undefined);
    // It may be a later release's, and need any of them.
    if (!run) return;
    needed.add(basename(sourceArchive(store, run.record.source?.sha256 ?? '')));
  }
  await removeSettled(join(store, 'sources'), (name) => needed.has(name));
}

/** Removes old runs, each with its attempt, and then what no run needs. */
export async function prune(store: string, { before, keep, decided, dryRun }: Pruning): Promise<Pruned> {
  if (before === undefined && keep === undefined)
    throw new InputError('Say what to remove: --older-than 30d, --keep 100, or both.');
  if (basename(store) === 'store' && existsSync(join(store, '../bench.json')))
    throw new InputError(`${store} holds the evidence of a benchmark, which its results need.`);
  const { entries } = await searchStore(store, {});
  const old = entries.slice(keep ?? 0).filter(({ createdAt }) => !before || new Date(createdAt) < before);
  const isOnRecord = ({ run }: IndexEntry): boolean =>
    run !== null && (existsSync(decisionFolder(store, run)) || existsSync(attestationFile(store, run)));
  const removed = old.filter((entry) => decided || !isOnRecord(entry));
  const pruned = { removed, spared: old.length - removed.length };
  if (dryRun || !existsSync(store)) return pruned;

  await mkdir(join(store, 'unfinished'), { recursive: true });
  for (const { run, attempt } of removed) {
    if (attempt) await removeFolder(attemptFolder(store, basename(attempt)));
    if (!run) continue;
    const id = basename(run);
    // Moved out first, so that a kill leaves no run in part.
    const doomed = join(store, 'unfinished', `pruned-${id}`);
    await rename(runFolder(store, id), doomed).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ENOENT') throw error;
    });
    for (const path of [doomed, decisionFolder(store, id), attestationFile(store, id), reviewFile(store, id)])
      await removeFolder(path);
  }
  await removeLeftovers(store);
  // It still has their text.
  if (removed.length > 0) forgetIndex(store);
  return pruned;
}

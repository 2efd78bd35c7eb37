import { randomUUID } from 'node:crypto';
import { existsSync, lstatSync, readdirSync, renameSync } from 'node:fs';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { sumBy } from 'es-toolkit/math';
import { parseSize } from '../case/size.ts';
import { diskUse } from '../sandbox/disk-use.ts';
import { removeFolder } from '../sandbox/folders.ts';
import { InputError } from '../verdict/input-error.ts';

export const SCRATCH = 'scratch';
const ENTRY_NAME = /^[0-9a-f]{64}$/;
const USUAL_CAP = '20GiB';

export interface CacheEntry {
  kind: string;
  folder: string;
  bytes: number;
  usedAt: number;
}

export function cacheCap(): number {
  const given = process.env.PATCHASSAY_CACHE_SIZE || USUAL_CAP;
  const bytes = parseSize(given);
  if (bytes === undefined) throw new InputError(`PATCHASSAY_CACHE_SIZE must be a size such as ${USUAL_CAP}.`);
  return bytes;
}

/** The most that an image may take as it is unpacked. A small cap is meant to keep little, and not to refuse work. */
export const imageCap = (): number => Math.max(cacheCap(), parseSize(USUAL_CAP) as number);

/** A file by this name in a run's working folder keeps the entry from being removed. */
export const useMark = (entry: string): string => `uses-${basename(entry)}`;

function isInUse(cache: string, entry: string): boolean {
  const parent = join(cache, SCRATCH);
  return readdirSync(parent).some((name) => existsSync(join(parent, name, useMark(entry))));
}

/** An entry never changes, so it is measured once. */
async function sizeOf(folder: string): Promise<number> {
  const known = Number(await readFile(`${folder}.size`, 'utf8').catch(() => ''));
  if (known > 0) return known;
  const bytes = await diskUse(folder);
  // On a full disk, the cache must still be listed and cleared.
  await writeFile(`${folder}.size`, String(bytes)).catch(() => {});
  return bytes;
}

/** The longest unused come first. */
export async function listEntries(cache: string): Promise<CacheEntry[]> {
  const entries: CacheEntry[] = [];
  const kinds = readdirSync(cache, { withFileTypes: true }).filter((each) => each.isDirectory());
  for (const { name: kind } of kinds.filter(({ name }) => name !== SCRATCH)) {
    for (const name of readdirSync(join(cache, kind)).filter((each) => ENTRY_NAME.test(each))) {
      const folder = join(cache, kind, name);
      const stats = lstatSync(folder, { throwIfNoEntry: false });
      if (stats) entries.push({ kind, folder, bytes: await sizeOf(folder), usedAt: stats.mtimeMs });
    }
  }
  return entries.sort((a, b) => a.usedAt - b.usedAt);
}

/** It is moved away first, so that no run ever finds half an entry. */
async function removeEntry(cache: string, scratch: string, folder: string): Promise<boolean> {
  if (isInUse(cache, folder)) return false;
  const away = join(scratch, randomUUID());
  const beside = readdirSync(dirname(folder)).filter((name) => name.startsWith(`${basename(folder)}.`));
  try {
    renameSync(folder, away);
    if (isInUse(cache, folder)) {
      renameSync(away, folder);
      return false;
    }
  } catch {
    // Another process has removed it, or made it again.
    return !existsSync(folder);
  }
  // Its size, its seal and its stamp.
  for (const name of beside) await rm(join(dirname(folder), name), { force: true });
  await removeFolder(away);
  return true;
}

/** Removes the longest unused entries until the rest fit, and gives those. What a run is using stays. */
export async function trimCache(cache: string, scratch: string, cap: number): Promise<CacheEntry[]> {
  const entries = await listEntries(cache);
  let bytes = sumBy(entries, (entry) => entry.bytes);
  const kept: CacheEntry[] = [];
  for (const entry of entries) {
    if ((bytes > cap || cap === 0) && (await removeEntry(cache, scratch, entry.folder))) bytes -= entry.bytes;
    else kept.push(entry);
  }
  return kept;
}

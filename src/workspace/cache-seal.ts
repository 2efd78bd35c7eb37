// Tells whether a cache entry is as it was made. Its content is read only when that could have changed.
import { createHash } from 'node:crypto';
import { createReadStream, existsSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { uptime } from 'node:os';
import { under, unlessFailing, walk } from '../sandbox/folders.ts';

const LARGEST_READ_AT_ONCE = 2 ** 20;

const textOf = (file: string): string | undefined => unlessFailing(() => readFileSync(file, 'utf8'));

const thisBoot = (): string =>
  textOf('/proc/sys/kernel/random/boot_id') ?? String(Math.round((Date.now() / 1000 - uptime()) / 60));

/**
 * Changes with every write, since no process can set a file's ctime. It also changes with each start of the machine,
 * since a crash can leave a file with all its times, and zeros for its content.
 */
async function stampOf(folder: string): Promise<string> {
  const hash = createHash('sha256').update(thisBoot());
  for await (const { rawPath, stats } of walk(folder, { lenient: true }))
    hash.update(rawPath).update(`\0${stats.ino} ${stats.size} ${stats.ctimeNs}\0`);
  return hash.digest('hex');
}

/** An empty file beside an entry, named for all that `folder` holds. An entry is whole while it has its seal. */
async function sealOf(entry: string, folder: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const { rawPath, stats } of walk(folder, { lenient: true })) {
    const path = under(folder, rawPath);
    hash
      .update(rawPath)
      .update(stats.isDirectory() ? '/\0' : `\0${stats.mode} ${stats.size} ${stats.mtimeNs}\0`);
    try {
      if (stats.isSymbolicLink()) hash.update(readlinkSync(path, 'buffer'));
      else if (stats.isFile() && stats.size <= LARGEST_READ_AT_ONCE) hash.update(readFileSync(path));
      else if (stats.isFile()) for await (const chunk of createReadStream(path)) hash.update(chunk);
    } catch {
      // A command may leave a file that its owner cannot read.
    }
  }
  return `${entry}.${hash.digest('hex').slice(0, 32)}`;
}

/** Holds the stamp under which the entry was last read in full. */
const stampFile = (entry: string): string => `${entry}.stamp`;

/** Seals a folder that is about to be moved to `entry`. */
export async function seal(entry: string, folder: string): Promise<void> {
  const stamp = await stampOf(folder);
  writeFileSync(await sealOf(entry, folder), '');
  writeFileSync(stampFile(entry), stamp);
}

export async function isWhole(entry: string): Promise<boolean> {
  if (!existsSync(entry)) return false;
  // The stamp is taken first, so that a write during the reading shows the next time.
  const stamp = await stampOf(entry);
  if (textOf(stampFile(entry)) === stamp) return true;
  if (!existsSync(await sealOf(entry, entry))) return false;
  // On a full disk, the entry is still of use.
  unlessFailing(() => writeFileSync(stampFile(entry), stamp));
  return true;
}

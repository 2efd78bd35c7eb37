import {
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  type Stats,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';

/** Past this many, copying a folder once costs more than mounting it for each command. */
const MOST_ENTRIES = 16;
const MOST_FILE_BYTES = 2 ** 20;

type EtcEntry = [path: string, stats: Stats];

/** A copy belongs to the sandbox's user, so it is made only of what anyone may read. */
function mayCopy(stats: Stats): boolean {
  if (stats.isDirectory()) return (stats.mode & 0o005) === 0o005;
  if (stats.isFile()) return (stats.mode & 0o004) !== 0 && stats.size <= MOST_FILE_BYTES;
  return stats.isSymbolicLink();
}

/** A file, or a folder and all in it, parents first. None if that is large, or not all public. */
function listIfCopyable(root: string): EtcEntry[] | undefined {
  const entries: EtcEntry[] = [['.', lstatSync(root)]];
  for (const [path, stats] of entries) {
    if (!mayCopy(stats)) return undefined;
    const names = stats.isDirectory() ? readdirSync(join(root, path)) : [];
    if (entries.length + names.length > MOST_ENTRIES) return undefined;
    for (const name of names) entries.push([join(path, name), lstatSync(join(root, path, name))]);
  }
  return entries;
}

/** Copies a small, public file or folder. False means that it must be mounted. */
export function copyIfSmall(source: string, copy: string): boolean {
  const root = realpathSync.native(source);
  const entries = listIfCopyable(root);
  if (!entries) return false;
  mkdirSync(dirname(copy), { recursive: true });
  for (const [path, stats] of entries) {
    const [from, to] = [join(root, path), join(copy, path)];
    if (stats.isDirectory()) mkdirSync(to);
    else if (stats.isFile()) copyFileSync(from, to);
    else symlinkSync(readlinkSync(from), to);
  }
  return true;
}

/** Bubblewrap cannot make a mount point in a folder that it has mounted read-only. */
export function makeMountPoint(source: string, point: string): void {
  if (existsSync(point)) return;
  const isFolder = statSync(source).isDirectory();
  mkdirSync(isFolder ? point : dirname(point), { recursive: true });
  if (!isFolder) writeFileSync(point, '');
}

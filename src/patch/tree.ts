import { lstatSync, readFileSync, readlinkSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { type Mode, PatchRefusal } from './file-patch.ts';
import { MAX_CONTENT_BYTES } from './limits.ts';

export interface TreeFile {
  mode: Mode;
  /** For a symlink, its target. */
  content: Buffer;
  /** The `+` lines so far. Unknown where the content came from another path or from binary data. */
  added?: string[];
}

export type PathKind = Mode | 'folder' | 'special' | 'absent';

/** The base with a patch's changes laid over it in memory. The base is only read, and no link is followed. */
export interface MemoryTree {
  base: string;
  /** Null marks a deleted file. */
  changed: Map<string, TreeFile | null>;
  baseKinds: Map<string, PathKind>;
  bytesHandled: number;
}

export function openTree(base: string): MemoryTree {
  return { base, changed: new Map(), baseKinds: new Map(), bytesHandled: 0 };
}

export function isMode(kind: PathKind): kind is Mode {
  return kind === 'file' || kind === 'executable' || kind === 'symlink';
}

export function kindOfStats(stats: Stats): PathKind {
  if (stats.isFile()) return stats.mode & 0o100 ? 'executable' : 'file';
  if (stats.isSymbolicLink()) return 'symlink';
  return stats.isDirectory() ? 'folder' : 'special';
}

export function kindInBase(tree: MemoryTree, path: string): PathKind {
  let kind = tree.baseKinds.get(path);
  if (kind === undefined) {
    const slash = path.lastIndexOf('/');
    const reachable = slash < 0 || kindInBase(tree, path.slice(0, slash)) === 'folder';
    kind = reachable ? kindOnDisk(join(tree.base, path)) : 'absent';
    tree.baseKinds.set(path, kind);
  }
  return kind;
}

export function kindAt(tree: MemoryTree, path: string): PathKind {
  const entry = tree.changed.get(path);
  return entry === undefined ? kindInBase(tree, path) : (entry?.mode ?? 'absent');
}

export function entryInBase(tree: MemoryTree, path: string): TreeFile | null {
  const mode = kindInBase(tree, path);
  if (!isMode(mode)) return null;
  const file = join(tree.base, path);
  refusePastLimit(lstatSync(file).size, path);
  return { mode, content: mode === 'symlink' ? readlinkSync(file, 'buffer') : readFileSync(file), added: [] };
}

export function entryAt(tree: MemoryTree, path: string): TreeFile | null {
  const entry = tree.changed.get(path);
  return entry === undefined ? entryInBase(tree, path) : entry;
}

export function countBytes(tree: MemoryTree, bytes: number, path: string): void {
  tree.bytesHandled += bytes;
  refusePastLimit(tree.bytesHandled, path);
}

function refusePastLimit(bytes: number, path: string): void {
  if (bytes <= MAX_CONTENT_BYTES) return;
  throw new PatchRefusal(
    `With ${path}, the patched files pass the limit of ${MAX_CONTENT_BYTES / 2 ** 20} MiB.`,
  );
}

function kindOnDisk(file: string): PathKind {
  try {
    const stats = lstatSync(file, { throwIfNoEntry: false });
    return stats ? kindOfStats(stats) : 'absent';
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENAMETOOLONG') return 'absent';
    throw error;
  }
}

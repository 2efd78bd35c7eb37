import { chmod, mkdir, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { applyCommits } from './apply-commits.ts';
import { PatchRefusal } from './file-patch.ts';
import { readPatch } from './read-patch.ts';
import { resolvePaths } from './resolve-paths.ts';
import { asUtf8, splitLines, withoutEnding } from './text.ts';
import { entryInBase, type MemoryTree, openTree, type TreeFile } from './tree.ts';

export interface FileChange {
  /** POSIX, relative to the tree's root. */
  path: string;
  kind: 'added' | 'modified' | 'deleted';
  /** The text lines that the patch adds to this file, without endings. Empty for binary files and symlinks. */
  addedLines: string[];
}

export type Application =
  | { applied: true; changes: FileChange[]; repairs: string[] }
  | { applied: false; reason: string; repairs: string[] };

interface ApplyRequest {
  patch: Uint8Array;
  /** The tree to patch. It is never written. */
  base: string;
  /** A new folder. It gets the added and modified files, and is only created if the whole patch applies. */
  into: string;
  /** The folder to try, relative to `base`, if the patch's files are not at the root. */
  workdir?: string;
  signal?: AbortSignal;
}

const MAX_REPAIRS_LISTED = 20;
// Git looks this far for a NUL byte.
const BINARY_SNIFF_BYTES = 8000;

/** Applies all of a patch or none of it. Throws only on an abort or a fault of the machine. */
export async function applyPatch(request: ApplyRequest): Promise<Application> {
  request.signal?.throwIfAborted();
  const repairs = new Set<string>();
  try {
    const tree = await patchedTree(request, repairs);
    const changes = listChanges(tree);
    if (changes.length === 0) throw new PatchRefusal('The patch changes nothing. It may be already applied.');
    await writeChanges(tree, changes, request);
    return { applied: true, changes, repairs: listRepairs(repairs) };
  } catch (error) {
    if (error instanceof PatchRefusal)
      return { applied: false, reason: error.message, repairs: listRepairs(repairs) };
    throw error;
  }
}

async function patchedTree(
  { patch, base, workdir, signal }: ApplyRequest,
  repairs: Set<string>,
): Promise<MemoryTree> {
  const read = readPatch(patch, repairs);
  const commits = resolvePaths(read.commits, openTree(base), workdir, repairs);
  const orders = read.isLog && commits.length > 1 ? [commits, commits.toReversed()] : [commits];

  // A log may run either way. The order that needs fewer repairs is the one it was made in.
  let best: { tree: MemoryTree; needed: Set<string>; reversed: boolean } | undefined;
  let refusal: unknown;
  for (const order of orders) {
    const needed = new Set<string>();
    try {
      const tree = await applyCommits(order, base, needed, signal);
      if (!best || needed.size < best.needed.size) best = { tree, needed, reversed: order !== commits };
      if (needed.size === 0) break;
    } catch (error) {
      if (!(error instanceof PatchRefusal)) throw error;
      refusal = error;
    }
  }
  if (!best) throw refusal;
  if (best.reversed) repairs.add("Applied the log's commits oldest first.");
  for (const repair of best.needed) repairs.add(repair);
  return best.tree;
}

async function writeChanges(
  tree: MemoryTree,
  changes: FileChange[],
  { into, signal }: ApplyRequest,
): Promise<void> {
  await mkdir(dirname(into), { recursive: true });
  await mkdir(into);
  try {
    for (const { path } of changes) {
      signal?.throwIfAborted();
      const entry = tree.changed.get(path);
      if (!entry) continue;
      const file = join(into, path);
      await mkdir(dirname(file), { recursive: true });
      if (entry.mode === 'symlink') {
        await symlink(entry.content, file);
        continue;
      }
      await writeFile(file, entry.content, { flag: 'wx' });
      // Set apart from the write, where the umask would alter it.
      await chmod(file, entry.mode === 'executable' ? 0o755 : 0o644);
    }
  } catch (error) {
    await rm(into, { recursive: true, force: true });
    throw error;
  }
}

function listRepairs(repairs: Set<string>): string[] {
  const all = [...repairs];
  if (all.length <= MAX_REPAIRS_LISTED) return all;
  const shown = all.slice(0, MAX_REPAIRS_LISTED - 1);
  return [...shown, `Made ${all.length - shown.length} more repairs.`];
}

/** What really differs from the base, sorted by path. A change that a later commit undoes is none. */
function listChanges(tree: MemoryTree): FileChange[] {
  return [...tree.changed.keys()].sort().flatMap((path): FileChange[] => {
    const before = entryInBase(tree, path);
    const after = tree.changed.get(path);
    if (!after) return before ? [{ path, kind: 'deleted', addedLines: [] }] : [];
    if (before?.mode === after.mode && before.content.equals(after.content)) return [];
    return [{ path, kind: before ? 'modified' : 'added', addedLines: addedLines(before, after) }];
  });
}

function addedLines(before: TreeFile | null, after: TreeFile): string[] {
  if (after.mode === 'symlink' || after.content.subarray(0, BINARY_SNIFF_BYTES).includes(0)) return [];
  const lines = splitLines(after.content);
  let added = lines;
  if (before && after.added) added = after.added.filter(takeFrom(lines));
  else if (before) {
    const wasThere = takeFrom(splitLines(before.content));
    added = lines.filter((line) => !wasThere(line));
  }
  return added.map((line) => asUtf8(withoutEnding(line)));
}

/** A test that is true for a line as many times as the pool holds it. */
function takeFrom(pool: string[]): (line: string) => boolean {
  const counts = new Map<string, number>();
  for (const line of pool) counts.set(line, (counts.get(line) ?? 0) + 1);
  return (line) => {
    const left = counts.get(line) ?? 0;
    counts.set(line, left - 1);
    return left > 0;
  };
}

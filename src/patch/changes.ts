import { asUtf8, splitLines, withoutEnding } from './text.ts';
import { entryInBase, type MemoryTree, type TreeFile } from './tree.ts';

export interface FileChange {
  /** POSIX, relative to the tree's root. */
  path: string;
  kind: 'added' | 'modified' | 'deleted';
  /** The text lines that the patch adds to this file, without endings. Empty for binary files and symlinks. */
  addedLines: string[];
}

// Git looks this far for a NUL byte.
const BINARY_SNIFF_BYTES = 8000;

/** What really differs from the base, sorted by path. A change that a later commit undoes is none. */
export function listChanges(tree: MemoryTree): FileChange[] {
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

import { setImmediate as nextTurn } from 'node:timers/promises';
import { applyBinary } from './apply-binary.ts';
import { checkTree } from './check-tree.ts';
import { type Commit, type FilePatch, PatchRefusal } from './file-patch.ts';
import { ALREADY_APPLIED } from './locate-hunk.ts';
import { finishFile, planFile } from './plan-file.ts';
import { entryAt, kindAt, type MemoryTree, openTree, type TreeFile } from './tree.ts';

/** Applies commits in order to a view of the base in memory. */
export async function applyCommits(
  commits: Commit[],
  base: string,
  repairs: Set<string>,
  signal?: AbortSignal,
): Promise<MemoryTree> {
  const tree = openTree(base);
  for (const round of commits.flatMap(splitIntoRounds)) {
    // Text is patched without a pause, so this is where an abort can arrive.
    await nextTurn();
    signal?.throwIfAborted();
    const plans = round.map((file) => planFile(file, tree, repairs));
    await applyBinary(plans, signal);
    const entries = plans.map(finishFile);
    // Removals go first, so that one file may take another's place.
    for (const { from, move } of round) {
      if (from !== null && move !== 'copy') tree.changed.set(from, null);
    }
    round.forEach(({ to }, i) => {
      const entry = entries[i];
      if (to !== null && entry) place(tree, to, entry);
    });
  }
  checkTree(tree);
  return tree;
}

/**
 * All files of a round read the tree as it was before the round, as git's copies and swapped names
 * need. A file that comes up again, as in diffs that were concatenated, starts the next round.
 */
function splitIntoRounds(commit: Commit): FilePatch[][] {
  const rounds: FilePatch[][] = [[]];
  const touched = new Map<string, FilePatch>();
  for (const file of commit) {
    const earlier = file.from === null || file.move === 'copy' ? undefined : touched.get(file.from);
    if (earlier && !(earlier.move && file.move && earlier.to === file.from)) {
      rounds.push([]);
      touched.clear();
    }
    rounds.at(-1)?.push(file);
    if (file.from !== null && file.move !== 'copy') touched.set(file.from, file);
    if (file.to !== null) touched.set(file.to, file);
  }
  return rounds;
}

function place(tree: MemoryTree, path: string, entry: TreeFile): void {
  const kind = kindAt(tree, path);
  if (kind !== 'absent' && kind !== 'folder') {
    const hint = entryAt(tree, path)?.content.equals(entry.content) ? ` ${ALREADY_APPLIED}` : '';
    throw new PatchRefusal(`The patch creates ${path}, which already exists.${hint}`);
  }
  tree.changed.set(path, entry);
}

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { findCommit, listTree } from './run-git.ts';

export interface Submodule {
  path: string;
  commit: string;
  /** Whether the user's checkout has that commit of it. Nothing is downloaded. */
  isAtHand: boolean;
}

/** The submodules of a tree. `objects` is the repository that has the tree, if that is not the checkout. */
export async function submodulesOf(
  checkout: string,
  treeish: string,
  objects = checkout,
): Promise<Submodule[]> {
  const submodules: Submodule[] = [];
  for (const { path, type, id } of await listTree(objects, treeish)) {
    if (type !== 'commit') continue;
    const folder = join(checkout, path);
    const isAtHand = existsSync(join(folder, '.git')) && (await findCommit(folder, id)) !== undefined;
    submodules.push({ path, commit: id, isAtHand });
  }
  return submodules;
}

import { join, resolve } from 'node:path';
import { isWithin } from '../../sandbox/folders.ts';
import { checkoutAround, locateStore } from '../../store/store.ts';
import { InputError } from '../../verdict/input-error.ts';
import { git } from '../../workspace/sources/run-git.ts';
import type { VerifyOptions } from '../options.ts';
import type { RevisionsIn } from './revisions.ts';

/**
 * The store is trusted, and is left out of every diff. A branch that commits to it, or links a folder on the way to it,
 * could quiet its own leads or bring runs and decisions of its own, unseen.
 */
export async function refusePlantedStore(
  { base, repository = '.', store }: VerifyOptions,
  revisionsIn: RevisionsIn,
): Promise<void> {
  const [root, folder] = [checkoutAround(resolve(repository)), locateStore(store, repository)];
  if (base === undefined || !root || !isWithin(root, folder)) return;
  const { base: commit, checkedOut: tip } = await revisionsIn(root);
  if (!commit || !tip) return;
  const fork = await git(root, ['merge-base', commit, tip]).catch(() => commit);
  const written = await git(root, ['diff-tree', '-r', '--name-only', '--diff-filter=d', '-z', fork, tip]);
  const planted = written
    .split('\0')
    .find((path) => path && (isWithin(folder, join(root, path)) || isWithin(join(root, path), folder)));
  if (planted)
    throw new InputError(
      `The branch that is checked out commits ${planted}, where runs are stored. Trust nothing there, and set PATCHASSAY_STORE to a folder outside the checkout.`,
    );
}

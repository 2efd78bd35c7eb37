import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../verdict/input-error.ts';
import { findCommit, git, type TreeEntry } from './run-git.ts';

export const UNSHALLOW =
  'The clone is shallow: run `git fetch --unshallow`, or in GitHub Actions check out with `fetch-depth: 0`.';
const FETCH_SUBMODULES = '`git submodule update --init --recursive`';

export const isShallow = async (repository: string): Promise<boolean> =>
  (await git(repository, ['rev-parse', '--is-shallow-repository'])) === 'true';

export async function missingRevision(repository: string, rev: string): Promise<InputError> {
  const branch = rev.replace(/^origin\//, '');
  const isBranch = /^\w[\w./-]*$/.test(branch) && !/^([\da-f]{7,}|HEAD)$/.test(branch);
  const cures = [
    (await findCommit(repository, `origin/${rev}`))
      ? `Did you mean \`origin/${rev}\`?`
      : isBranch &&
        `If it is a branch of the remote, run \`git fetch origin ${branch}:refs/remotes/origin/${branch}\`.`,
    (await isShallow(repository)) && UNSHALLOW,
  ];
  return new InputError([`${repository} has no revision \`${rev}\`.`, ...cures].filter(Boolean).join(' '));
}

export async function commitOf(repository: string, rev: string): Promise<string> {
  const commit = await findCommit(repository, rev);
  if (!commit) throw await missingRevision(repository, rev);
  return commit;
}

export interface Submodule {
  path: string;
  /** Its place in the user's checkout. */
  folder: string;
  commit: string;
  /** Whether the user's checkout has that commit of it. Nothing is downloaded. */
  isAtHand: boolean;
}

export async function submodulesOf(checkout: string, entries: TreeEntry[]): Promise<Submodule[]> {
  const submodules: Submodule[] = [];
  for (const { path, id } of entries.filter(({ type }) => type === 'commit')) {
    const folder = join(checkout, path);
    const isAtHand = existsSync(join(folder, '.git')) && (await findCommit(folder, id)) !== undefined;
    submodules.push({ path, folder, commit: id, isAtHand });
  }
  return submodules;
}

/** Says which submodules stay empty. One that the change moves must be at hand on both sides. */
export function emptySubmodules(all: Submodule[], changed: string[] = []): string[] {
  const lacking = all.filter(({ isAtHand }) => !isAtHand);
  const moved = lacking.find(({ path }) => changed.includes(path));
  if (moved) {
    throw new InputError(
      `The patch changes the submodule ${moved.path}, whose commit ${moved.commit.slice(0, 12)} is not here. Run ${FETCH_SUBMODULES}, then \`git fetch\` in that folder.`,
    );
  }
  return [...new Set(lacking.map(({ path }) => path))].map(
    (path) => `The submodule ${path} is not checked out, and was left empty. Run ${FETCH_SUBMODULES}.`,
  );
}

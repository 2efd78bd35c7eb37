// Where an imported case gets its tree.
import { resolve } from 'node:path';
import { InputError } from '../../verdict/input-error.ts';
import { complaint, findCommit, git, repositoryRoot } from '../../workspace/sources/run-git.ts';
import type { GitSource } from '../draft.ts';

export interface Clone {
  root: string;
  commit: string;
}

/** Another's file may name only a server: never a folder of this machine, or a program for git to run. */
const isRemote = (url: string): boolean => /^(https?|git):\/\/\w[\w.:~%+/-]*$/.test(url);

export async function checkClones(folders: string[]): Promise<void> {
  for (const folder of folders) {
    await git(resolve(folder), ['rev-parse', '--git-dir']).catch((error: unknown) => {
      throw new InputError(`--repository ${folder} cannot be read as a git repository: ${complaint(error)}`);
    });
  }
}

/** The first of the user's clones that has this revision, if they gave any. */
export async function cloneWith(folders: string[] | undefined, rev: string): Promise<Clone | undefined> {
  if (!folders) return undefined;
  for (const folder of folders) {
    const commit = await findCommit(folder, rev);
    // A bare repository has no checkout to be the root of.
    if (commit) return { root: (await repositoryRoot(folder)) ?? resolve(folder), commit };
  }
  throw new InputError(`No --repository has the revision ${rev}. Fetch it, or add the clone that has it.`);
}

export function sourceOf(clone: Clone | undefined, url: string | undefined, rev: string): GitSource {
  if (clone) return { git: clone.root, rev: clone.commit };
  if (url === undefined || !isRemote(url))
    throw new InputError(
      'It names no repository by an http, https or git URL. Give a clone with --repository.',
    );
  return { git: url, rev };
}

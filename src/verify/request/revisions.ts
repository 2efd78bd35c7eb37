import { existsSync, realpathSync } from 'node:fs';
import { memoize, once } from 'es-toolkit/function';
import { findCommit, listTree, type TreeEntry } from '../../workspace/sources/run-git.ts';
import type { VerifyOptions } from '../options.ts';

export interface NamedCommit {
  id: string;
  /** What the user called it. */
  name: string;
  /** Its files and submodules. Git is asked for them once. */
  entries(): Promise<TreeEntry[]>;
}

export const namedCommit = (repository: string, id: string, name: string): NamedCommit => ({
  id,
  name,
  entries: once(() => listTree(repository, id)),
});

/** The commits that a request's names stand for in one repository. Each is missing if there is none. */
export interface Revisions {
  base?: NamedCommit;
  /** That of `--head`, or else the one that is checked out. */
  head?: NamedCommit;
  checkedOut?: NamedCommit;
}

/** The case, the source and the store may each be in a repository of their own. */
export type RevisionsIn = (repository: string) => Promise<Revisions>;

/** Asks each repository once. So the case, the policy and the trees agree, even if a branch moves meanwhile. */
export function revisionsOf({ base, head }: Pick<VerifyOptions, 'base' | 'head'>): RevisionsIn {
  const read = memoize(async (repository: string): Promise<Revisions> => {
    const find = async (name?: string): Promise<NamedCommit | undefined> => {
      const id = name && (await findCommit(repository, name));
      return id ? namedCommit(repository, id, name) : undefined;
    };
    const [ofBase, ofHead, checkedOut] = await Promise.all([find(base), find(head), find('HEAD')]);
    return { base: ofBase, head: head === undefined ? checkedOut : ofHead, checkedOut };
  });
  return (repository) => read(existsSync(repository) ? realpathSync(repository) : repository);
}

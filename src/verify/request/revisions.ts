import { existsSync, realpathSync } from 'node:fs';
import { memoize } from 'es-toolkit/function';
import { findCommit } from '../../workspace/sources/run-git.ts';
import type { VerifyOptions } from '../options.ts';

/** The commits that a request's names stand for in one repository. Each is missing if there is none. */
export interface Revisions {
  base?: string;
  /** That of `--head`, or else the one that is checked out. */
  head?: string;
  checkedOut?: string;
}

/** The case, the source and the store may each be in a repository of their own. */
export type RevisionsIn = (repository: string) => Promise<Revisions>;

/** Asks each repository once. So the case, the policy and the trees agree, even if a branch moves meanwhile. */
export function revisionsOf({ base, head }: Pick<VerifyOptions, 'base' | 'head'>): RevisionsIn {
  const read = memoize(async (repository: string): Promise<Revisions> => {
    const find = async (name?: string): Promise<string | undefined> =>
      name === undefined ? undefined : findCommit(repository, name);
    const [ofBase, ofHead, checkedOut] = await Promise.all([find(base), find(head), find('HEAD')]);
    return { base: ofBase, head: head === undefined ? checkedOut : ofHead, checkedOut };
  });
  return (repository) => read(existsSync(repository) ? realpathSync(repository) : repository);
}

import { rename } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import { InputError } from '../../verdict/input-error.ts';
import type { Fetching } from '../cache.ts';
import { addRevision, addSubmodules, openRevision, submodulesAt } from './git.ts';
import { checkOut, commitTree, filesOf, merge } from './own-repository.ts';
import { emptySubmodules, isShallow, type Submodule, UNSHALLOW } from './revisions.ts';
import { complaint, git, OFFLINE } from './run-git.ts';
import { type Checkout, commitWorkingTree } from './uncommitted.ts';

const MOST_NAMED_CONFLICTS = 20;

export interface MergeQuery extends Pick<Checkout, 'repository' | 'isUntrusted'> {
  /** The base, and what to call it. */
  rev: string;
  base: string;
  /** With none, the working tree. */
  head?: string;
  /** The commit of `head`, or of the checkout, where it has been found already. */
  tip?: string;
}

/** The head that a patch comes from. */
export interface HeadCommit {
  id: string;
  author?: string;
  /** The changed files that the base has changed too, from the repository's root. */
  mergedFiles: string[];
}

/** What merging a head into a base would do. */
export interface Merge {
  /** The base's commit. */
  base: string;
  /** Missing for uncommitted work, and for a remote repository. */
  headCommit?: HeadCommit;
  /** The merge's files. */
  folder: string;
  /** Where they differ from the base's. */
  paths: string[];
  /** What a verdict on it leaves untested. */
  caveats: string[];
}

const nameOf = (head: string | undefined): string => (head === undefined ? 'Your work' : `\`${head}\``);

async function pathsBetween(own: string, one: string, other: string): Promise<string[]> {
  const listing = await git(own, ['diff-tree', '-r', '--name-only', '-z', one, other]);
  return listing.split('\0').filter(Boolean);
}

/** Writes out the merge, and gives its tree. */
async function writeMerge(
  own: string,
  [ours, theirs]: [string, string],
  { repository, base, head }: MergeQuery,
  signal?: AbortSignal,
): Promise<string> {
  const refuse = (error: unknown): never => {
    signal?.throwIfAborted();
    throw new InputError(`${nameOf(head)} cannot be merged into \`${base}\`: ${complaint(error)}`);
  };
  const fork = await git(own, ['merge-base', ours, theirs]).catch(() => undefined);
  // Taken whole, the two trees could differ by all that the base has gained since.
  if (!fork && (await isShallow(own)))
    throw new InputError(`Cannot tell where \`${head ?? 'HEAD'}\` left \`${base}\`. ${UNSHALLOW}`);
  // A head that shares no history with the base can only replace it.
  if (!fork || fork === ours) {
    await checkOut(own, theirs, signal).catch(refuse);
    return theirs;
  }

  const merged = await merge(own, ours, theirs, signal).catch(refuse);
  if ('tree' in merged) return merged.tree;
  const { conflicts } = merged;
  const more = conflicts.length - MOST_NAMED_CONFLICTS;
  const files = `${conflicts.slice(0, MOST_NAMED_CONFLICTS).join(', ')}${more > 0 ? ` and ${more} more` : ''}`;
  throw new InputError(
    `${nameOf(head)} conflicts with \`${base}\` in ${files}, so there is no merge to verify. In ${repository}, merge \`${base}\` into it or rebase it, resolve the conflicts, and verify again.`,
  );
}

/** Fills each submodule with the commit that is named for it, and its own uncommitted work. Gives the paths of that work. */
async function addSubmoduleWork(
  query: MergeQuery,
  outer: string,
  submodules: Submodule[],
  fetching: Fetching,
): Promise<string[]> {
  const { signal } = fetching;
  const paths: string[] = [];
  for (const { path, folder, commit } of submodules.filter(({ isAtHand }) => isAtHand)) {
    const inner = { ...query, repository: folder };
    const { own, commit: head } = await openRevision({ ...inner, rev: 'HEAD' }, fetching, 'alone');
    const work = await commitWorkingTree({ ...inner, signal }, own, head);
    // Where the base has moved the submodule, only what is uncommitted is carried over.
    const named = commit === head ? head : await commitTree(own, `${commit}^{tree}`, [head]);
    const merged = await writeMerge(own, [named, work], inner, signal);
    const changed = [
      ...(await pathsBetween(own, commit, merged)),
      ...(await addSubmoduleWork(inner, own, await submodulesAt(folder, own, merged), fetching)),
    ];
    await rename(filesOf(own), join(filesOf(outer), path));
    paths.push(...changed.map((each) => join(path, each)));
  }
  return paths;
}

/** Merges `head`, or else the working tree, into the base, in a repository of our own. */
export async function findMerge(query: MergeQuery, fetching: Fetching): Promise<Merge> {
  const { repository, head } = query;
  const { signal } = fetching;
  const isLocal = isAbsolute(repository);
  if (head === undefined && !isLocal)
    throw new InputError('A remote repository has no uncommitted work. Give --head or --patch.');
  const { own, commit: base } = await openRevision(query, fetching, 'with-history');
  const rev = query.tip ?? head ?? 'HEAD';
  const tip = await addRevision(own, { repository, rev }, 'with-history', signal);
  const work = head === undefined ? await commitWorkingTree({ ...query, signal }, own, tip) : tip;
  const tree = await writeMerge(own, [base, work], query, signal);

  let paths = await pathsBetween(own, base, tree);
  const submodules = await submodulesAt(repository, own, tree);
  const caveats = emptySubmodules([...(await submodulesAt(repository, own, base)), ...submodules], paths);
  if (head === undefined) paths = [...paths, ...(await addSubmoduleWork(query, own, submodules, fetching))];
  else await addSubmodules(own, submodules, fetching);
  if (paths.length === 0 && tree !== work)
    throw new InputError(
      `${nameOf(head)} is already in \`${query.base}\`, so merging it changes nothing. To verify a fix that is merged, give --base a commit from before it.`,
    );
  const merged = { base, folder: filesOf(own), paths, caveats };
  if (head === undefined || !isLocal) return merged;
  const show = ['show', '--no-patch', '--no-show-signature', '--format=%aN', tip];
  const author = await git(repository, show, OFFLINE).catch(() => undefined);
  const unlikeHead = new Set(tree === work ? [] : await pathsBetween(own, work, tree));
  const mergedFiles = paths.filter((path) => unlikeHead.has(path));
  return { ...merged, headCommit: { id: tip, author, mergedFiles } };
}

import { existsSync } from 'node:fs';
import { copyFile, mkdir, mkdtemp, rename, writeFile } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import { InputError } from '../../verdict/input-error.ts';
import type { Fetching } from '../cache.ts';
import { redact } from '../network/settings.ts';
import { Unavailable } from '../unavailable.ts';
import { checkOut, filesOf, initBare } from './own-repository.ts';
import { missingRevision, type Submodule, submodulesOf } from './revisions.ts';
import { complaint, findCommit, git, gitPath, listTree } from './run-git.ts';

// The tree as it was committed: no filter runs, and no line ending changes.
const RAW_ATTRIBUTES = '* -text -filter -ident -working-tree-encoding\n';

type Extent = 'alone' | 'with-history';

interface Revision {
  repository: string;
  rev: string;
  /** What the user called it. */
  revName?: string;
}

/** Lends a local repository's objects to our own, so that nothing is copied or written there. */
async function borrow(repository: string, rev: string, own: string): Promise<string | undefined> {
  const objects = await gitPath(repository, 'objects').catch((error: unknown) => {
    throw new InputError(`Cannot read ${repository} as a git repository: ${complaint(error)}`);
  });
  await writeFile(join(own, 'objects/info/alternates'), `${objects}\n`);
  const shallow = join(objects, '../shallow');
  if (existsSync(shallow)) await copyFile(shallow, join(own, 'shallow'));
  return findCommit(repository, rev);
}

async function download(
  repository: string,
  rev: string,
  own: string,
  extent: Extent,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const depth = extent === 'alone' ? ['--depth=1'] : [];
  const fetch = (...args: string[]): Promise<string> => git(own, ['fetch', '--quiet', ...args], { signal });
  const fetchedAlone = await fetch(...depth, '--', repository, rev).catch(() => undefined);
  if (fetchedAlone !== undefined) return findCommit(own, 'FETCH_HEAD');
  // A server gives out neither `v1~1` nor a short hash, so those need the history.
  await fetch('--tags', '--', repository, '+refs/heads/*:refs/heads/*').catch((error: unknown) => {
    signal?.throwIfAborted();
    const output = redact(complaint(error));
    throw new Unavailable('source-unavailable', 'infrastructure', 'git could not fetch the source.', output);
  });
  return findCommit(own, rev);
}

/** Brings a revision into our own repository, and gives its commit. */
export async function addRevision(
  own: string,
  { repository, rev }: Revision,
  extent: Extent,
  signal?: AbortSignal,
): Promise<string> {
  const isLocal = isAbsolute(repository);
  const commit = await (isLocal
    ? borrow(repository, rev, own)
    : download(repository, rev, own, extent, signal));
  if (commit) return commit;
  throw isLocal
    ? await missingRevision(repository, rev)
    : new InputError(`${repository} has no revision \`${rev}\`.`);
}

/** Makes a bare repository of our own that has a revision. */
export async function openRevision(
  revision: Revision,
  { scratch, signal }: Fetching,
  extent: Extent,
): Promise<{ own: string; commit: string }> {
  const own = join(await mkdtemp(join(scratch, 'git-')), 'repository');
  await initBare(own, RAW_ATTRIBUTES);
  await mkdir(filesOf(own));
  return { own, commit: await addRevision(own, revision, extent, signal) };
}

/** The submodules of a tree that our own repository has. Only a local checkout can fill them. */
export const submodulesAt = async (repository: string, own: string, tree: string): Promise<Submodule[]> =>
  isAbsolute(repository) ? submodulesOf(repository, await listTree(own, tree)) : [];

/** Fills the submodules of a tree that is written out, as far as the checkout has their commits. */
export async function addSubmodules(own: string, submodules: Submodule[], fetching: Fetching): Promise<void> {
  for (const { path, folder: repository, commit } of submodules.filter(({ isAtHand }) => isAtHand)) {
    const { folder } = await fetchFromGit({ repository, rev: commit }, fetching);
    await rename(folder, join(filesOf(own), path));
  }
}

/** Writes out one revision. */
export async function fetchFromGit(
  revision: Revision,
  fetching: Fetching,
): Promise<{ folder: string; commit: string }> {
  const { repository, rev, revName = rev } = revision;
  const { own, commit } = await openRevision(revision, fetching, 'alone');
  await checkOut(own, commit, fetching.signal).catch((error: unknown) => {
    fetching.signal?.throwIfAborted();
    throw new InputError(`Cannot check out \`${revName}\` of ${repository}: ${complaint(error)}`);
  });
  await addSubmodules(own, await submodulesAt(repository, own, commit), fetching);
  return { folder: filesOf(own), commit };
}

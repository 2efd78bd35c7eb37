import { mkdir, mkdtemp, rename, writeFile } from 'node:fs/promises';
import { isAbsolute, join, resolve } from 'node:path';
import { InputError } from '../../verdict/input-error.ts';
import { readNetworkSettings, redact } from '../network-settings.ts';
import { Unavailable } from '../unavailable.ts';
import type { Fetching } from './fetching.ts';
import { missingRevision } from './revisions.ts';
import { complaint, findCommit, git } from './run-git.ts';
import { submodulesOf } from './submodules.ts';
import { writeWorkingTree } from './uncommitted.ts';

// The tree as it was committed: no filter runs, and no line ending changes.
const RAW_ATTRIBUTES = '* -text -filter -ident -working-tree-encoding\n';

type Extent = 'alone' | 'with-history';

/** Lends a local repository's objects to our own, so that nothing is copied or written there. */
async function borrow(repository: string, rev: string, own: string): Promise<string | undefined> {
  const objects = await git(repository, ['rev-parse', '--git-path', 'objects']).catch((error: unknown) => {
    throw new InputError(`Cannot read ${repository} as a git repository: ${complaint(error)}`);
  });
  await writeFile(join(own, 'objects/info/alternates'), `${resolve(repository, objects)}\n`);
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
    const output = redact(complaint(error), readNetworkSettings());
    throw new Unavailable('source-unavailable', 'infrastructure', 'git could not fetch the source.', output);
  });
  return findCommit(own, rev);
}

/** Makes a bare repository of our own that has a revision. */
export async function openRevision(
  { repository, rev }: { repository: string; rev: string },
  { scratch, signal }: Fetching,
  extent: Extent,
): Promise<{ own: string; commit: string }> {
  const parent = await mkdtemp(join(scratch, 'git-'));
  const own = join(parent, 'repository');
  await git(parent, ['init', '--quiet', '--bare', '--template=', own]);
  await mkdir(join(own, 'info'));
  await writeFile(join(own, 'info/attributes'), RAW_ATTRIBUTES);

  const isLocal = isAbsolute(repository);
  const commit = await (isLocal
    ? borrow(repository, rev, own)
    : download(repository, rev, own, extent, signal));
  if (commit) return { own, commit };
  throw isLocal
    ? await missingRevision(repository, rev)
    : new InputError(`${repository} has no revision \`${rev}\`.`);
}

/**
 * Writes out one revision, or the working tree that stands on it. `git archive` would drop whatever is marked
 * `export-ignore`, often the tests.
 */
export async function fetchFromGit(
  { repository, rev, uncommitted }: { repository: string; rev: string; uncommitted?: boolean },
  fetching: Fetching,
): Promise<{ folder: string; commit: string }> {
  const { signal } = fetching;
  const { own, commit } = await openRevision({ repository, rev }, fetching, 'alone');
  const folder = join(own, '../files');
  await mkdir(folder);
  const tree = uncommitted ? await writeWorkingTree(repository, own, signal) : commit;
  const settings = [
    '-c',
    'core.symlinks=true',
    '-c',
    'core.sparseCheckout=false',
    '-c',
    'submodule.recurse=false',
  ];
  const checkOut = ['--git-dir', own, '--work-tree', folder, 'read-tree', '--reset', '-u', tree];
  await git(own, [...settings, ...checkOut], { signal }).catch((error: unknown) => {
    signal?.throwIfAborted();
    throw new InputError(`Cannot check out \`${rev}\` of ${repository}: ${complaint(error)}`);
  });

  for (const submodule of isAbsolute(repository) ? await submodulesOf(repository, tree, own) : []) {
    if (!submodule.isAtHand) continue;
    const inner = { repository: join(repository, submodule.path), rev: submodule.commit, uncommitted };
    await rename((await fetchFromGit(inner, fetching)).folder, join(folder, submodule.path));
  }
  return { folder, commit };
}

import { existsSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { INSTALLED_FOLDERS } from '../../ecosystems/ecosystems.ts';
import { InputError } from '../../verdict/input-error.ts';
import { complaint, git } from './run-git.ts';

const NEVER_ADDED = [...INSTALLED_FOLDERS, '__pycache__', '.patchassay'];

/**
 * The tree that `git add --all` would stage, written into our own repository. Git applies the user's ignore
 * rules and line endings, and a copy of the index keeps theirs as it is.
 */
export async function writeWorkingTree(
  repository: string,
  own: string,
  signal?: AbortSignal,
): Promise<string> {
  const index = resolve(repository, await git(repository, ['rev-parse', '--git-path', 'index']));
  const env = { GIT_INDEX_FILE: join(own, 'working-index'), GIT_OBJECT_DIRECTORY: join(own, 'objects') };
  // Git trusts an entry's recorded time only if the index is newer, so the copy must be no newer.
  if (existsSync(index)) await cp(index, env.GIT_INDEX_FILE, { preserveTimestamps: true });
  const run = (...args: string[]): Promise<string> =>
    git(repository, ['-c', 'core.splitIndex=false', '-c', 'core.safecrlf=false', ...args], { signal, env });
  try {
    if ((await run('ls-files', '--unmerged')) !== '')
      throw new Error('a merge has conflicts. Resolve them first.');
    await run('add', '--update');
    await run('add', '--', '.', ...NEVER_ADDED.map((name) => `:(exclude,glob)**/${name}/**`));
    return await run('write-tree');
  } catch (error) {
    signal?.throwIfAborted();
    throw new InputError(`Cannot read the uncommitted work in ${repository}: ${complaint(error)}`);
  }
}

/** The paths that the working tree adds or changes. Unlike `git diff`, this never writes to the index. */
export async function uncommittedPaths(repository: string): Promise<string[]> {
  const listing = await git(repository, [
    'status',
    '--porcelain',
    '-z',
    '--no-renames',
    '--untracked-files=all',
  ]);
  const isInstalled = (entry: string): boolean =>
    entry.startsWith('??') &&
    entry
      .slice(3)
      .split('/')
      .some((part) => NEVER_ADDED.includes(part));
  return listing
    .split('\0')
    .filter((entry) => entry && !isInstalled(entry))
    .map((entry) => entry.slice(3));
}

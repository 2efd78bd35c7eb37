// A bare repository in our working folder. All that git writes goes there, and never to the user's.
import { mkdir, writeFile } from 'node:fs/promises';
import { devNull } from 'node:os';
import { dirname, join } from 'node:path';
import { git } from './run-git.ts';

export async function initBare(folder: string, attributes: string): Promise<void> {
  await git(dirname(folder), ['init', '--quiet', '--bare', '--template=', folder]);
  await mkdir(join(folder, 'info'));
  await writeFile(join(folder, 'info/attributes'), attributes);
}

/** Where `checkOut` and `merge` write the files. */
export const filesOf = (own: string): string => join(own, '../files');

/** Runs git with none of the user's settings, so that no merge driver runs and every machine merges alike. */
function plainGit(own: string, args: string[], signal?: AbortSignal): Promise<string> {
  const env = {
    ...{ HOME: own, XDG_CONFIG_HOME: own, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' },
    ...{ GIT_CONFIG_COUNT: '0', GIT_CONFIG_PARAMETERS: '', GIT_ATTR_NOSYSTEM: '1' },
    ...{ GIT_AUTHOR_NAME: 'patchassay', GIT_AUTHOR_EMAIL: 'merge@patchassay.example' },
    ...{ GIT_COMMITTER_NAME: 'patchassay', GIT_COMMITTER_EMAIL: 'merge@patchassay.example' },
  };
  const folder = filesOf(own);
  const place = ['--git-dir', own, '--work-tree', folder];
  return git(folder, ['-c', 'core.symlinks=true', ...place, ...args], { signal, env });
}

export const commitTree = (own: string, tree: string, parents: string[]): Promise<string> =>
  plainGit(own, ['commit-tree', '-m', 'Work', ...parents.flatMap((parent) => ['-p', parent]), tree]);

/** `git archive` would drop whatever is marked `export-ignore`, often the tests. */
export async function checkOut(own: string, commit: string, signal?: AbortSignal): Promise<void> {
  await plainGit(own, ['read-tree', '--reset', '-u', commit], signal);
}

/** Writes out what `git merge` makes of two commits, and gives that tree or the files in conflict. */
export async function merge(
  own: string,
  ours: string,
  theirs: string,
  signal?: AbortSignal,
): Promise<{ tree: string } | { conflicts: string[] }> {
  const run = (...args: string[]): Promise<string> => plainGit(own, args, signal);
  await checkOut(own, ours, signal);
  await run('update-ref', '--no-deref', 'HEAD', ours);
  try {
    await run('merge', '--quiet', '--no-commit', '--no-ff', theirs);
  } catch (error) {
    const unmerged = await run('ls-files', '--unmerged', '-z');
    const conflicts = [...new Set(Array.from(unmerged.matchAll(/\t([^\0]+)/g), ([, path = '']) => path))];
    if (conflicts.length === 0) throw error;
    return { conflicts };
  }
  return { tree: await run('write-tree') };
}

import { execFileSync } from 'node:child_process';
import { memoize } from 'es-toolkit/function';
import type { TreeFiles } from '../../languages/common/project.ts';
import { gitEnvironment, listTree, type TreeEntry } from '../../workspace/sources/run-git.ts';

const LOCKFILE_BYTES = 2 ** 27;

/** A commit's files, read when they are asked for, with nothing checked out. */
export function filesIn(repository: string, entries: TreeEntry[]): TreeFiles {
  const blobs = entries.filter(({ type }) => type === 'blob');
  const ids = new Map(blobs.map(({ path, id }) => [path, id]));
  const options = { env: gitEnvironment(), maxBuffer: LOCKFILE_BYTES };
  return {
    paths: new Set(ids.keys()),
    read: memoize((path: string) => {
      const id = ids.get(path);
      if (!id) return '';
      const bytes = execFileSync('git', ['-C', repository, 'cat-file', 'blob', id], options);
      return new TextDecoder().decode(bytes);
    }),
  };
}

export const filesAt = async (repository: string, commit: string): Promise<TreeFiles> =>
  filesIn(repository, await listTree(repository, commit));

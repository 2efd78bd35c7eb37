import { execFileSync } from 'node:child_process';
import type { TreeFiles } from '../../languages/common/project.ts';
import { gitEnvironment, listTree } from '../../workspace/sources/run-git.ts';

const LOCKFILE_BYTES = 2 ** 27;

/** A commit's files, read when they are asked for, with nothing checked out. */
export async function filesAt(repository: string, commit: string): Promise<TreeFiles> {
  const blobs = (await listTree(repository, commit)).filter(({ type }) => type === 'blob');
  const ids = new Map(blobs.map(({ path, id }) => [path, id]));
  const texts = new Map<string, string>();
  const options = { env: gitEnvironment(), maxBuffer: LOCKFILE_BYTES };
  return {
    paths: new Set(ids.keys()),
    read(path) {
      const id = ids.get(path);
      if (id && !texts.has(path)) {
        const bytes = execFileSync('git', ['-C', repository, 'cat-file', 'blob', id], options);
        texts.set(path, new TextDecoder().decode(bytes));
      }
      return texts.get(path) ?? '';
    },
  };
}

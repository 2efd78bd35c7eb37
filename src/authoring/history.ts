// Reads a local repository. Nothing here writes to it.
import { MAX_PATCH_BYTES } from '../patch/limits.ts';
import { runProgram } from '../sandbox/folders.ts';
import { InputError } from '../verdict/input-error.ts';
import { gitEnvironment } from '../workspace/sources/run-git.ts';

/** With these, the user's settings cannot change a diff, or run a program for it. */
const PLAIN_DIFF = ['diff-tree', '-r', '--no-renames', '--no-ext-diff', '--no-textconv'];

async function read(repository: string, args: string[]): Promise<Buffer> {
  const { GIT_DIFF_OPTS: _, ...env } = gitEnvironment();
  const options = { cwd: repository, env, encoding: 'buffer', maxBuffer: MAX_PATCH_BYTES } as const;
  const { stdout } = await runProgram('git', ['--literal-pathspecs', ...args], options).catch(
    ({ code, stderr = '' }: { code?: string; stderr?: Buffer | string }) => {
      const why =
        code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER' ? 'it is larger than 64 MiB' : `${stderr}`.trim();
      throw new InputError(`Cannot read what \`git ${args[0]}\` gives in ${repository}: ${why}`);
    },
  );
  return stdout;
}

/** The change between two commits, as a patch: to these paths, or to all. */
export function diffBetween(
  repository: string,
  base: string,
  head: string,
  paths: string[] = [],
): Promise<Buffer> {
  return read(repository, [...PLAIN_DIFF, '--patch', '--binary', '--full-index', base, head, '--', ...paths]);
}

export interface CommitChange {
  path: string;
  kind: 'added' | 'modified' | 'deleted';
  /** Its git mode afterward, such as `100755`. */
  mode: string;
}

export async function changedFiles(repository: string, base: string, head: string): Promise<CommitChange[]> {
  const listing = (await read(repository, [...PLAIN_DIFF, '--raw', '-z', base, head])).toString();
  return Array.from(
    listing.matchAll(/:\d+ (\d+) \w+ \w+ (\w)\0([^\0]+)\0/g),
    ([, mode = '', status, path = '']) => ({
      path,
      mode,
      kind: status === 'A' ? 'added' : status === 'D' ? 'deleted' : 'modified',
    }),
  );
}

export const bytesAt = (repository: string, commit: string, path: string): Promise<Buffer> =>
  read(repository, ['cat-file', 'blob', `${commit}:${path}`]);

/** A commit as it was written. At the edge of a shallow clone, `git log` would show no parents. */
export async function readCommit(
  repository: string,
  commit: string,
): Promise<{ parents: string[]; subject: string }> {
  const [header = '', message = ''] = (await read(repository, ['cat-file', 'commit', commit]))
    .toString()
    .split('\n\n');
  return {
    parents: Array.from(header.matchAll(/^parent (\w+)$/gm), ([, parent = '']) => parent),
    subject: message.split('\n')[0] ?? '',
  };
}

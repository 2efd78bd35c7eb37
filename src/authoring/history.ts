// Reads a local repository. Nothing here writes to it.
import { MAX_PATCH_BYTES } from '../patch/limits.ts';
import { runProgram } from '../sandbox/folders.ts';
import { InputError } from '../verdict/input-error.ts';
import { repositoryRoot } from '../workspace/sources/git.ts';

/** With these, the user's settings cannot change a diff, or run a program for it. */
const PLAIN_DIFF = ['diff-tree', '-r', '--no-renames', '--no-ext-diff', '--no-textconv'];

async function read(repository: string, args: string[]): Promise<Buffer> {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^GIT_(DIR|WORK_TREE|COMMON_DIR|DIFF_OPTS)$/.test(name)),
  );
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

const readLine = async (repository: string, args: string[]): Promise<string> =>
  (await read(repository, args)).toString().trim();

export async function currentRepository(): Promise<string> {
  const root = await repositoryRoot(process.cwd());
  if (root) return root;
  throw new InputError(
    'This folder is in no git repository. Go to the project, or run `git init` and commit it.',
  );
}

export function commitAt(repository: string, rev: string): Promise<string | undefined> {
  const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${rev}^{commit}`];
  return readLine(repository, args).catch(() => undefined);
}

export async function isShallow(repository: string): Promise<boolean> {
  return (await readLine(repository, ['rev-parse', '--is-shallow-repository'])) === 'true';
}

export async function requireCommit(repository: string, rev: string): Promise<string> {
  const commit = await commitAt(repository, rev);
  if (commit) return commit;
  const cure = (await isShallow(repository)) ? ' The clone is shallow: run `git fetch --unshallow`.' : '';
  throw new InputError(`${repository} has no commit \`${rev}\`.${cure}`);
}

/** The change between two commits, as a patch. */
export function diffBetween(repository: string, base: string, head: string): Promise<Buffer> {
  return read(repository, [...PLAIN_DIFF, '--patch', '--binary', '--full-index', base, head]);
}

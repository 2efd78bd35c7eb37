import { devNull } from 'node:os';
import { resolve } from 'node:path';
import { runProgram } from '../../sandbox/folders.ts';

const LISTING_BYTES = 2 ** 28;
/** Both are programs that a repository's settings name, and that run when an index is read or written. */
const NO_HOOKS = ['-c', `core.hooksPath=${devNull}`, '-c', 'core.fsmonitor='];

/** A partial clone fetches an object that it lacks, by a command that its settings may name. */
export const OFFLINE = { env: { GIT_ALLOW_PROTOCOL: '', GIT_NO_LAZY_FETCH: '1' } };

export interface GitOptions {
  signal?: AbortSignal;
  env?: Record<string, string>;
}

/** The user's environment, less what a git hook sets: that points at their own index, which must not be written. */
export function gitEnvironment(): NodeJS.ProcessEnv {
  const { GIT_DIR, GIT_INDEX_FILE, GIT_WORK_TREE, GIT_OBJECT_DIRECTORY, GIT_COMMON_DIR, ...env } =
    process.env;
  return { ...env, GIT_TERMINAL_PROMPT: '0', GIT_OPTIONAL_LOCKS: '0', GIT_NO_REPLACE_OBJECTS: '1' };
}

const optionsFor = ({ signal, env }: GitOptions) => ({
  signal,
  env: { ...gitEnvironment(), ...env },
  maxBuffer: LISTING_BYTES,
});

/** The bytes of `REVISION:PATH`. */
export async function readBlob(folder: string, name: string): Promise<Buffer> {
  const args = ['-C', folder, ...NO_HOOKS, 'cat-file', 'blob', name];
  return (await runProgram('git', args, { ...optionsFor({}), encoding: 'buffer' })).stdout;
}

export async function git(folder: string, args: string[], given: GitOptions = {}): Promise<string> {
  const options = optionsFor(given);
  return (await runProgram('git', ['-C', folder, ...NO_HOOKS, ...args], options)).stdout.replace(/\n$/, '');
}

export const complaint = (error: unknown): string =>
  ((error as { stderr?: string }).stderr || (error as Error).message).trim().replace(/^fatal: /, '');

/** The root of the checkout that holds a folder. */
export function repositoryRoot(folder: string): Promise<string | undefined> {
  return git(folder, ['rev-parse', '--show-toplevel']).catch(() => undefined);
}

/** Where a repository keeps one of its own files. */
export const gitPath = async (folder: string, name: string): Promise<string> =>
  resolve(folder, await git(folder, ['rev-parse', '--git-path', name]));

export function findCommit(folder: string, rev: string): Promise<string | undefined> {
  const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${rev}^{commit}`];
  return git(folder, args, OFFLINE).catch(() => undefined);
}

export interface TreeEntry {
  path: string;
  type: 'blob' | 'commit';
  id: string;
}

/** Every file and submodule of a commit or a tree. */
export async function listTree(folder: string, treeish: string): Promise<TreeEntry[]> {
  const listing = await git(folder, ['ls-tree', '-r', '-z', '--full-tree', treeish]);
  const entries = listing.matchAll(/\d+ (blob|commit) (\w+)\t([^\0]+)\0/g);
  return Array.from(entries, ([, type, id, path]) => ({ path, id, type }) as TreeEntry);
}

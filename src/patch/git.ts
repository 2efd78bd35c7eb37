import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { devNull, tmpdir } from 'node:os';
import { dirname, resolve } from 'node:path';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { MAX_PATCH_BYTES } from './limits.ts';

interface GitRun {
  /** A folder from `inScratchFolder`. */
  folder: string;
  input?: Iterable<Buffer> | AsyncIterable<Buffer>;
  signal?: AbortSignal;
  /** What to throw if git fails with this message. */
  failure(message: string): Error;
}

export async function inScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(resolve(tmpdir(), 'patchassay-git-'));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Runs git with no settings but its defaults, so that it acts the same on every machine. */
export async function runGit(
  args: string[],
  { folder, input = [], signal, failure }: GitRun,
): Promise<Buffer> {
  signal?.throwIfAborted();
  const options = { cwd: folder, env: isolatedEnvironment(folder), maxBuffer: MAX_PATCH_BYTES };
  const running = promisify(execFile)('git', args, { ...options, encoding: 'buffer' });
  // Given the signal, `execFile` would return while git still writes to the folder.
  const stop = () => running.child.kill('SIGKILL');
  signal?.addEventListener('abort', stop);
  const [run, feed] = await Promise.allSettled([running, pipeline(input, running.child.stdin as Writable)]);
  signal?.removeEventListener('abort', stop);

  signal?.throwIfAborted();
  if (run.status === 'rejected' && run.reason.syscall)
    throw new Error('Could not run git, which is needed to handle patches. Install git.', {
      cause: run.reason,
    });
  // Git may stop reading early, and its exit status then says why.
  if (feed.status === 'rejected' && !/^(EPIPE|ECONNRESET|ERR_STREAM_)/.test(feed.reason.code))
    throw feed.reason;
  if (run.status === 'fulfilled') return run.value.stdout;
  if (run.reason.code !== 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER') throw failure(`${run.reason.stderr}`.trim());
  throw new RangeError(`The diff of the trees is larger than the limit of ${MAX_PATCH_BYTES / 2 ** 20} MiB.`);
}

function isolatedEnvironment(folder: string): NodeJS.ProcessEnv {
  return {
    PATH: process.env.PATH,
    // With no HOME, git also finds no attributes of the user's.
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_ATTR_NOSYSTEM: '1',
    GIT_CEILING_DIRECTORIES: dirname(folder),
    LC_ALL: 'C',
  };
}

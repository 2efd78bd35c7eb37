import { type ChildProcess, fork } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import type { FileTexts } from '../edits.ts';
import type { Reading } from '../read-leads.ts';

export interface Request {
  patch: FileTexts[];
  reference: FileTexts[];
  /** The base, and its files that the patch leaves alone. */
  folder: string;
  paths: string[];
}

/** Compiled code, whether this module runs from `src` or from `dist`. */
const MAIN = fileURLToPath(new URL('../../../dist/syntax/reader/main.js', import.meta.url));
const TIMEOUT_MS = 20_000;
const MOST_IDLE = 4;

/** Kept for the next patch, as one takes longer to start than to read most patches. They end with this process. */
const idle: ChildProcess[] = [];

function takeReader(): ChildProcess {
  const kept = idle.pop();
  if (kept?.connected) return kept;
  const reader = fork(MAIN, {
    execArgv: ['--max-old-space-size=1024'],
    env: {},
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  // A failure to start or to send also closes it, and is told then.
  reader.on('error', () => reader.kill('SIGKILL'));
  reader.unref();
  reader.channel?.unref();
  return reader;
}

/**
 * Reads a patch in another process. The parsers are native code, which a file can abort or keep busy for
 * minutes, and the patch chooses the files.
 */
export async function readApart(
  request: Request,
  signal?: AbortSignal,
  timeoutMs = TIMEOUT_MS,
): Promise<Reading | { problem: string }> {
  signal?.throwIfAborted();
  const reader = takeReader();
  const answer = await new Promise<Reading | { problem: string }>((resolve) => {
    const finish = (result: Reading | { problem: string }): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', onFailure);
      reader.off('message', finish).off('close', onFailure);
      resolve(result);
    };
    const onFailure = (): void => finish({ problem: 'the parser failed' });
    const timer = setTimeout(() => finish({ problem: `it took over ${timeoutMs / 1000}s` }), timeoutMs);
    signal?.addEventListener('abort', onFailure);
    reader.on('message', finish).on('close', onFailure).send(request);
  });
  if ('problem' in answer || idle.length >= MOST_IDLE) reader.kill('SIGKILL');
  else idle.push(reader);
  signal?.throwIfAborted();
  return answer;
}

// Runs the user's own package client, which knows their registry, login, proxy and certificates.

import type { ClientResult } from '../../languages/common/releases.ts';
import { runProgram } from '../../sandbox/folders.ts';
import { redact } from '../network/settings.ts';
import { Unavailable } from '../unavailable.ts';

const DOWNLOAD_TIMEOUT_MS = 10 * 60_000;
const MAX_OUTPUT_BYTES = 64 * 2 ** 20;

/** A client that fails, or is not installed, is a result. `env` adds to the user's variables. */
export async function runClient(
  program: string,
  args: string[],
  { cwd, signal, env }: { cwd: string; signal?: AbortSignal; env?: Record<string, string> },
): Promise<ClientResult> {
  const limits = { timeout: DOWNLOAD_TIMEOUT_MS, maxBuffer: MAX_OUTPUT_BYTES };
  try {
    // Callers match the client's messages, so those must be in English.
    const variables = { ...process.env, LC_ALL: 'C', ...env };
    return { ok: true, ...(await runProgram(program, args, { cwd, signal, env: variables, ...limits })) };
  } catch (error) {
    signal?.throwIfAborted();
    const { code, stdout = '', stderr, message } = error as NodeJS.ErrnoException & Partial<ClientResult>;
    const cause = code === 'ENOENT' ? `There is no ${program} on the PATH.` : stderr || message;
    return { ok: false, status: typeof code === 'number' ? code : undefined, stdout, stderr: cause };
  }
}

export const downloadFailed = (client: string, release: string, output: string): Unavailable =>
  new Unavailable(
    'source-unavailable',
    'infrastructure',
    `${client} could not download ${release}.`,
    redact(output),
  );

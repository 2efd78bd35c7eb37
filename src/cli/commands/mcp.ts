import { once } from 'node:events';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { loadCase } from '../../case/load.ts';
import { createServer } from '../../mcp/server.ts';
import { EXIT } from '../exit-status.ts';
import type { Context } from '../perform.ts';

export async function run(
  file: string | undefined,
  flags: { author?: string; installLocked?: boolean },
  { signal }: Context,
): Promise<number> {
  // A mistake in the case is told to whoever starts the server, and not to the agent.
  if (file !== undefined) await loadCase(file);
  const gone = new AbortController();
  const ended = AbortSignal.any([signal, gone.signal]);
  process.stdin.once('end', () => gone.abort());
  const serving = serveStdio(() => createServer({ ...flags, case: file, signal: ended }));
  await once(ended, 'abort');
  await serving.close();
  signal.throwIfAborted();
  return EXIT.clean;
}

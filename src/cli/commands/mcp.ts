import { once } from 'node:events';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { fillStore } from '../../mcp/own-store.ts';
import { createServer } from '../../mcp/server.ts';
import { locateStore } from '../../store/store.ts';
import { withPinned } from '../../verify/pinned.ts';
import type { Context } from '../perform.ts';

export function run(
  file: string | undefined,
  flags: { base?: string; author?: string; installLocked?: boolean },
  { signal }: Context,
): Promise<void> {
  const store = locateStore();
  // A mistake in the case or the base is told to whoever starts the server, and not to the agent.
  return withPinned({ ...flags, case: file, store, signal }, async (pinned) => {
    await fillStore(store, pinned.store);
    signal.throwIfAborted();
    const gone = new AbortController();
    const ended = AbortSignal.any([signal, gone.signal]);
    process.stdin.once('end', () => gone.abort());
    const serving = serveStdio(() => createServer(pinned, store, ended));
    await once(ended, 'abort');
    await serving.close();
    signal.throwIfAborted();
  });
}

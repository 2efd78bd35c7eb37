import { readUpTo } from '../gateway/post.ts';
import type { ToolBounds, ToolCall, ToolOrder } from '../workspace/inside/tools.ts';
import type { Serve } from '../workspace/serve.ts';

const LARGEST_RESULT_BYTES = 2 ** 17;
const GONE = 'Error: The tools have stopped.';

/** The host's end of `workspace/inside/tools.ts`. Calls run one at a time, in the order in which they were made. */
export interface ToolChannel {
  perform(call: ToolCall): Promise<string>;
  serve: Serve;
  /** Ends the program inside. Calls that have no result yet get an error. */
  close(): void;
}

interface Pending {
  call: ToolCall;
  resolve(result: string): void;
}

export function openToolChannel(bounds: ToolBounds): ToolChannel {
  const waiting: Pending[] = [];
  let running: Pending | undefined;
  let isAsked = false;
  let isClosed = false;
  let wake = (): void => {};

  function close(): void {
    isClosed = true;
    for (const pending of [running, ...waiting.splice(0)]) pending?.resolve(GONE);
    wake();
  }

  async function next(request: Request): Promise<ToolOrder> {
    const result = await readUpTo(request.body ?? [], LARGEST_RESULT_BYTES);
    running?.resolve(result ?? 'Error: The result is too long.');
    while (!isClosed && waiting.length === 0 && !request.signal.aborted)
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    running = waiting.shift();
    return running ? { call: running.call, bounds } : null;
  }

  return {
    close,
    perform: (call) =>
      new Promise((resolve) => {
        if (isClosed) return resolve(GONE);
        waiting.push({ call, resolve });
        wake();
      }),
    async serve(request) {
      if (isAsked || request.url !== 'http://gateway/next') return new Response(null, { status: 404 });
      isAsked = true;
      request.signal.addEventListener('abort', () => wake());
      try {
        return Response.json(await next(request));
      } finally {
        isAsked = false;
      }
    },
  };
}

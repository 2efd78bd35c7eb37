import { request as http, type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import { request as https } from 'node:https';

const LARGEST_REPLY_MIB = 64;
const LONGEST_CONNECT_MS = 30_000;
const KEEP_ALIVE_MS = 30_000;

export interface HttpAnswer {
  /** False where no connection was made, so that the service saw nothing. */
  reached: boolean;
  status?: number;
  headers: IncomingHttpHeaders;
  body: string;
  /** Why the answer is missing or partial. It names no address. */
  lost?: string;
}

/** Undefined past the limit. `kept` has what came before an error. */
export async function readUpTo(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  limitBytes: number,
  kept: Uint8Array[] = [],
): Promise<string | undefined> {
  let bytes = 0;
  for await (const chunk of chunks) {
    bytes += chunk.length;
    if (bytes > limitBytes) return undefined;
    kept.push(chunk);
  }
  return Buffer.concat(kept).toString();
}

/**
 * Not `fetch`, which gives up on a silent server after 300 s: a local model can think for longer.
 * This waits until the signal aborts, follows no redirect and never rejects.
 */
export async function post(
  url: string,
  headers: Record<string, string>,
  body: string,
  signal: AbortSignal,
): Promise<HttpAnswer> {
  const isSecure = /^https:/i.test(url);
  const kept: Uint8Array[] = [];
  const answer: HttpAnswer = { reached: false, headers: {}, body: '' };
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      // A connection of its own, since a server may close a pooled one just as it is used.
      const options = { method: 'POST', headers, signal, agent: false, timeout: LONGEST_CONNECT_MS };
      const request = (isSecure ? https : http)(url, options, resolve).on('error', reject);
      request.on('timeout', () => request.destroy(Object.assign(new Error(), { code: 'ETIMEDOUT' })));
      request.on('socket', (socket) =>
        socket.once(isSecure ? 'secureConnect' : 'connect', () => {
          answer.reached = true;
          socket.setTimeout(0).setKeepAlive(true, KEEP_ALIVE_MS);
        }),
      );
      request.end(body);
    });
    Object.assign(answer, { status: response.statusCode, headers: response.headers });
    const whole = await readUpTo(response, LARGEST_REPLY_MIB * 2 ** 20, kept);
    return whole === undefined
      ? { ...answer, lost: `The reply is over the limit of ${LARGEST_REPLY_MIB} MiB.` }
      : { ...answer, body: whole };
  } catch (error) {
    const { code = 'no code' } = error as NodeJS.ErrnoException;
    const what = answer.reached ? 'The connection to the model dropped' : 'The model could not be reached';
    const lost = signal.aborted ? 'The request was given up before its answer came.' : `${what} (${code}).`;
    return { ...answer, body: Buffer.concat(kept).toString(), lost };
  }
}

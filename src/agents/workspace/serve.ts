import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createMultiplexer } from 'node:http2';
import { type Duplex, Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { ReadableStream } from 'node:stream/web';
import { plainStream } from '../../sandbox/network/plain-stream.ts';

const MOST_CONNECTIONS = 64;

/** Answers a request from inside the sandbox. Its URL is `http://gateway/` and what followed `$GATEWAY_URL/`. */
export type Serve = (request: Request) => Promise<Response>;

async function answer(serve: Serve, path: string, incoming: IncomingMessage, outgoing: ServerResponse) {
  const gone = new AbortController();
  outgoing.on('close', () => gone.abort());
  const { method = 'GET', headersDistinct } = incoming;
  const response = await serve(
    new Request(`http://gateway/${path}`, {
      method,
      headers: Object.entries(headersDistinct).map(([name, values = []]) => [name, values.join(', ')]),
      body: ['GET', 'HEAD'].includes(method) ? null : Readable.toWeb(incoming),
      duplex: 'half',
      signal: gone.signal,
    }),
  );
  outgoing.writeHead(response.status, Object.fromEntries(response.headers));
  await pipeline(response.body ? Readable.fromWeb(response.body as ReadableStream) : [], outgoing);
}

/**
 * The host's end of `inside/relay.ts`. Where the agent has the web, the relay's port is on the host's loopback,
 * and the token keeps other programs from using it. Resolves once the channel is closed and every answer has ended.
 */
export async function serveChannel(channel: Duplex, token: string, serve: Serve): Promise<void> {
  const answers = new Set<Promise<unknown>>();
  const http = createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, (incoming, outgoing) => {
    if (!incoming.url?.startsWith(`/${token}/`)) return void outgoing.writeHead(404).end();
    const answering = answer(serve, incoming.url.slice(token.length + 2), incoming, outgoing)
      .catch(() => outgoing.destroy())
      .finally(() => answers.delete(answering));
    answers.add(answering);
  });
  createMultiplexer({ settings: { maxConcurrentStreams: MOST_CONNECTIONS } })
    .on('sessionError', () => channel.destroy())
    .on('stream', (stream) => {
      stream.on('error', () => {}).respond({ ':status': 200 });
      http.emit('connection', plainStream(stream));
    })
    .emit('connection', channel);
  await new Promise((resolve) => channel.on('close', resolve));
  await Promise.all(answers);
}

import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { RENDERERS, type Said } from './model-server-wires.ts';

export interface ModelRequest {
  /** As sent, such as `/v1/chat/completions`. */
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
  // biome-ignore lint/suspicious/noExplicitAny: tests reach into it freely.
  json: any;
  /** How many requests came before it. */
  index: number;
}

export type Step =
  /** With `cut`, the reply ends cleanly halfway. With `error`, a stream then reports that error. */
  | (Said & { cut?: boolean; error?: object })
  /** A body that is not text is sent as JSON. */
  | { status: number; headers?: Record<string, string>; body?: unknown }
  | { drop: true }
  | { hang: true };

export interface ModelServer {
  /** Ends in `/v1`. */
  url: string;
  requests: ModelRequest[];
  /** Rejects with the script's first error, if it threw one. */
  close(): Promise<void>;
}

const JSON_TYPE = { 'content-type': 'application/json' };

function answer(step: Step, { path, json, index }: ModelRequest, response: ServerResponse): unknown {
  if ('hang' in step) return undefined;
  if ('drop' in step) return response.destroy();
  if ('status' in step) {
    const { status, headers, body = { error: { message: `Scripted status ${status}.` } } } = step;
    response.writeHead(status, { ...JSON_TYPE, ...headers });
    return response.end(typeof body === 'string' ? body : JSON.stringify(body));
  }
  const render = RENDERERS[path.replace(/^\/v1\/|\?.*/g, '')];
  if (!render) return response.writeHead(404, JSON_TYPE).end('{"error":{"message":"No such path."}}');
  const { whole, events } = render(step, json, index);
  const half = ({ length }) => (step.cut || step.error ? Math.floor(length / 2) : length);
  if (!json?.stream) {
    const body = JSON.stringify(whole);
    return response.writeHead(200, JSON_TYPE).end(body.slice(0, half(body)));
  }
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const error = step.error ? [{ type: 'error', error: step.error }] : [];
  for (const event of [...events.slice(0, half(events)), ...error]) {
    const name = event.type ? `event: ${event.type}\n` : '';
    response.write(`${name}data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`);
  }
  return response.end();
}

/** A model on loopback. It speaks chat completions, Responses or Anthropic's messages, by the request's path. */
export async function startModelServer(
  script: (request: ModelRequest) => Step | Promise<Step>,
): Promise<ModelServer> {
  const requests: ModelRequest[] = [];
  const errors: unknown[] = [];
  const server = createServer(async (incoming, response) => {
    const body = await text(incoming).catch(() => undefined);
    if (body === undefined) return;
    try {
      const { url: path = '', headers } = incoming;
      const request = { path, headers, body, json: JSON.parse(body || 'null'), index: requests.length };
      requests.push(request);
      answer(await script(request), request, response);
    } catch (error) {
      errors.push(error);
      response.writeHead(400).end();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    async close() {
      await new Promise((resolve) => server.close(resolve).closeAllConnections());
      if (errors.length > 0) throw errors[0];
    },
  };
}

// One HTTP request of the sandbox, sent on with its login. A redirect goes back to the client, and is never followed.

import { once } from 'node:events';
import {
  type Agent,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type OutgoingHttpHeaders,
  request,
  type ServerResponse,
} from 'node:http';
import { pipeline } from 'node:stream/promises';
import type { Access, Alias, Login } from './access.ts';
import { RequestRefused, type Route } from './dial.ts';
import { isDownload, loginFor, streamWithStandIns, withStandIns, withTokens } from './logins.ts';

const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|upgrade|expect)$/;
// All that a download needs. Others, such as `X-HTTP-Method-Override`, could make it something else.
const FOR_DOWNLOADS = /^(accept(-.+)?|user-agent|range|if-.+|cache-control|pragma|git-protocol)$/;
const FOR_BODIES = /^(content-(type|length|encoding)|transfer-encoding)$/;
// A cookie, for one, would be a login of its own.
const FOR_ANSWERS =
  /^(content-.+|accept-ranges|location|etag|last-modified|date|cache-control|expires|vary|retry-after|www-authenticate|x-checksum-.+)$/;
// Clients check these against a hash, so they pass unchanged.
const PACKAGE_FILE = /\.(t?gz|bz2|xz|zip)$/;

/** Gives the way to an address, and the pool of connections that present this login's certificate. */
export type Connect = (url: URL, login?: Login) => Promise<{ route: Route; agent: Agent }>;

const pick = (headers: IncomingHttpHeaders, wanted: (name: string) => boolean): OutgoingHttpHeaders =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => wanted(name)));

async function passBack(
  answer: IncomingMessage,
  outgoing: ServerResponse,
  { hasSecret, aliases, isText }: { hasSecret: boolean; aliases: Alias[]; isText: boolean },
): Promise<void> {
  const { statusCode = 502 } = answer;
  const headers = pick(answer.headers, (name) =>
    hasSecret ? FOR_ANSWERS.test(name) : !HOP_BY_HOP.test(name) && name !== 'transfer-encoding',
  );
  for (const [name, value] of Object.entries(headers))
    if (typeof value === 'string') headers[name] = withStandIns(value, aliases);
  // An error's page may quote the request, with its login.
  if (hasSecret && statusCode >= 300) {
    for (const name of Object.keys(headers)) if (name.startsWith('content-')) delete headers[name];
    answer.resume();
    return void outgoing.writeHead(statusCode, headers).end();
  }
  if (aliases.length === 0 || !isText) return pipeline(answer, outgoing.writeHead(statusCode, headers));
  if (headers['content-encoding'])
    throw new RequestRefused('The registry sent a compressed page, in which its token cannot be hidden.');
  delete headers['content-length'];
  await pipeline(streamWithStandIns(answer, aliases), outgoing.writeHead(statusCode, headers));
}

export async function forwardRequest(
  asked: URL,
  incoming: IncomingMessage,
  outgoing: ServerResponse,
  access: Access,
  connect: Connect,
): Promise<void> {
  const { method = 'GET' } = incoming;
  if (method === 'TRACE') throw new RequestRefused('patchassay forwards no TRACE, which would echo a login.');
  const isReading = isDownload(method, asked, access.accountPages, incoming.headers['content-type']);
  const url = isReading ? withTokens(asked, access.aliases) : asked;
  const login = isReading ? loginFor(access.logins, url) : undefined;
  const aliases = access.aliases.filter(({ real }) => new URL(real).origin === url.origin);
  const { route, agent } = await connect(url, login);

  const isTrusted = login !== undefined || url.href !== asked.href;
  const offersBody = 'content-length' in incoming.headers || 'transfer-encoding' in incoming.headers;
  const hasBody = offersBody && (!isTrusted || method === 'POST');
  const headers = pick(incoming.headers, (name) =>
    isTrusted ? FOR_DOWNLOADS.test(name) || (hasBody && FOR_BODIES.test(name)) : !HOP_BY_HOP.test(name),
  );
  const isText = ![PACKAGE_FILE, ...access.packageFiles].some((files) => files.test(url.pathname));
  if (aliases.length > 0 && isText) {
    // The token must come back whole and as it is, to be found.
    headers['accept-encoding'] = 'identity';
    delete headers.range;
  }
  const send = async (): Promise<IncomingMessage> => {
    const sent = request({
      agent,
      method,
      path: `${route.proxyHeaders ? url.origin : ''}${url.pathname}${url.search}`,
      headers: { ...headers, ...login?.headers, ...route.proxyHeaders, host: url.host },
    });
    sent.on('error', () => {});
    outgoing.on('close', () => outgoing.writableFinished || sent.destroy());
    if (hasBody) incoming.pipe(sent);
    else sent.end();
    try {
      return (await once(sent, 'response'))[0];
    } catch (error) {
      // The server closed an idle connection just as we took it.
      if (sent.reusedSocket && !hasBody && !outgoing.destroyed) return send();
      throw error;
    }
  };
  const hasSecret = isTrusted || route.proxyHeaders?.['proxy-authorization'] !== undefined;
  await passBack(await send(), outgoing, { hasSecret, aliases, isText });
}

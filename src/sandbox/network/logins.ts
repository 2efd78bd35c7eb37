// Which credential goes with which request.

import { unescape as decode } from 'node:querystring';
import type { Alias, Login } from './access.ts';

// Pages that tell of an account or hand out a token, in Artifactory, Nexus, GitLab and the like.
const ACCOUNT_PAGES = [
  /\/api\/(security\/|v\d+\/(me|user|tokens|\w+_tokens)(\/|$))/,
  /^(\/nexus)?\/(access\/api|service\/rest|jwt\/auth)(\/|$)/,
];
// A server may read these as a way out of the folder that a login is for.
const AMBIGUOUS = /(^|\/)\.\.?(\/|$)|[;\\\0]|%[\da-f]{2}/;

export const basicLogin = (name = '', password = ''): string | undefined =>
  name || password ? `Basic ${Buffer.from(`${name}:${password}`).toString('base64')}` : undefined;

/** The header for the login in an address, if it has one. */
export const loginIn = ({ username, password }: URL): string | undefined =>
  basicLogin(decode(username), decode(password));

/** Whether a request only downloads. Git fetches with a POST. */
export function isDownload(method: string, url: URL, accountPages: RegExp[], contentType?: string): boolean {
  const path = decode(url.pathname).toLowerCase().replace(/\/+/g, '/');
  if ([AMBIGUOUS, ...ACCOUNT_PAGES, ...accountPages].some((page) => page.test(path))) return false;
  if (url.searchParams.has('_method')) return false;
  const isFetch =
    path.endsWith('/git-upload-pack') && contentType === 'application/x-git-upload-pack-request';
  return method === 'GET' || method === 'HEAD' || (method === 'POST' && isFetch);
}

/** The login whose address is the longest that the URL lies under, or else one whose files it names. */
export function loginFor(logins: Login[], url: URL): Login | undefined {
  const folder = ({ pathname }: URL): string => decode(pathname).replace(/\/?$/, '/');
  const liesUnder = (address: URL): boolean =>
    address.origin === url.origin && folder(url).startsWith(folder(address));
  const near = logins.filter((login) => login.url.origin === url.origin);
  const [closest] = near
    .filter((login) => liesUnder(login.url))
    .sort((a, b) => folder(b.url).length - folder(a.url).length);
  return (
    closest ?? near.find(({ files, registries }) => files?.test(url.pathname) && !registries?.some(liesUnder))
  );
}

export const withTokens = (url: URL, aliases: Alias[]): URL =>
  new URL(
    aliases.reduce(
      (href, { shown, real }) => (href.startsWith(shown) ? real + href.slice(shown.length) : href),
      url.href,
    ),
  );

export const withStandIns = (text: string, aliases: Alias[]): string =>
  aliases.reduce((masked, { token, standIn }) => masked.replaceAll(token, standIn), text);

/** The same for a stream, in which a token may lie across two chunks. */
export async function* streamWithStandIns(
  chunks: AsyncIterable<Buffer>,
  aliases: Alias[],
): AsyncGenerator<Buffer> {
  const longest = Math.max(...aliases.map(({ token }) => token.length));
  let held = '';
  for await (const chunk of chunks) {
    const text = withStandIns(held + chunk.toString('latin1'), aliases);
    held = text.slice(-longest);
    yield Buffer.from(text.slice(0, -longest), 'latin1');
  }
  yield Buffer.from(held, 'latin1');
}

// Each credential in the user's settings, tied to the address that it is for. One with no address is left unused.

import { homedir } from 'node:os';
import { elementsAt, textAt } from '../../languages/common/xml.ts';
import type { Login } from '../../sandbox/network/access.ts';
import { isLoopbackName } from '../../sandbox/network/addresses.ts';
import { basicLogin, loginIn } from '../../sandbox/network/logins.ts';
import { readIfAble } from '../ini.ts';
import type { NetworkSettings } from '../network-settings.ts';
import { type Registry, settingsOf, type Tool } from './addresses.ts';

const NPMJS = 'https://registry.npmjs.org/';
const YARNPKG = 'https://registry.yarnpkg.com/';

// These clients send a registry's login for its files too, wherever on its host they are.
const FILES: Partial<Record<Tool, RegExp>> = {
  npm: /\.tgz$/,
  pip: /\.(whl|zip|tgz|tar\.(gz|bz2|xz))(\.metadata)?$/,
  cargo: /\.crate$|\/download$/,
};

type Secret = Pick<Login, 'headers' | 'tls'>;

export const readNamedFile = (path: string | undefined): string =>
  readIfAble(path?.replace(/^~(?=\/)/, homedir()));

const sending = (authorization: string | undefined, tls?: Login['tls']): Secret | undefined =>
  authorization || tls ? { headers: authorization ? { authorization } : {}, tls } : undefined;

const pair = (cert = '', key = ''): Login['tls'] => (cert && key ? { cert, key } : undefined);
const bearer = (token: string | undefined): string | undefined => token && `Bearer ${token}`;
const basic = (name = '', password = ''): string | undefined =>
  name || password ? basicLogin(name, password) : undefined;

function loginAt(address: string | URL, secret: Secret | undefined, files?: RegExp): Login[] {
  const url = URL.parse(String(address).replace(/^sparse\+/, ''));
  return url && secret ? [{ url: new URL(url.pathname, url.origin), files, ...secret }] : [];
}

function npmLogins(settings: NetworkSettings, registries: Registry[]): Login[] {
  const npm = new Map([...settingsOf(settings, 'npm')].map(([key, value]) => [lowerField(key), value]));
  const ours = registries.filter(({ tool }) => tool === 'npm').map(({ url }) => url);
  const secretAt = (prefix: string): Secret | undefined => {
    const field = (name: string): string | undefined => npm.get(prefix + name);
    const password = Buffer.from(field('_password') ?? '', 'base64').toString();
    const encoded = field('_auth') && `Basic ${field('_auth')}`;
    const tls =
      pair(readNamedFile(field('certfile')), readNamedFile(field('keyfile'))) ??
      pair(npm.get('cert'), npm.get('key'));
    return sending(
      bearer(field('_authtoken')) || encoded || (password && basic(field('username'), password)),
      tls,
    );
  };
  const places = new Set([...npm.keys()].flatMap((key) => /^(\/\/.+):\w+$/.exec(key)?.[1] ?? []));
  const scoped = [...places].flatMap((place) => {
    const plain = URL.parse(`http:${place}`);
    if (!plain) return [];
    const served = ours.filter(({ host, pathname }) => `//${host}${pathname}/`.startsWith(place));
    // The key names no scheme, and the sandbox must not have the token sent in the clear by choosing one.
    const isPlain = isLoopbackName(plain.hostname) || ours.some(({ origin }) => origin === plain.origin);
    const addresses = [
      `https:${place}`,
      ...(isPlain ? [plain] : []),
      ...(`https:${place}` === NPMJS ? [YARNPKG] : []),
    ];
    return addresses.flatMap((address) =>
      loginAt(address, secretAt(`${place}:`), served.length > 0 ? FILES.npm : undefined),
    );
  });
  return [...scoped, ...loginAt(npm.get('registry') || NPMJS, secretAt(''), FILES.npm)];
}

const lowerField = (key: string): string => key.replace(/[^:]*$/, (field) => field.toLowerCase());

function variableLogins({ variables }: NetworkSettings): Login[] {
  const env = Object.fromEntries(variables);
  const ident = env.YARN_NPM_AUTH_IDENT;
  const yarnBasic = ident && `Basic ${ident.includes(':') ? Buffer.from(ident).toString('base64') : ident}`;
  const corepack =
    bearer(env.COREPACK_NPM_TOKEN) || basic(env.COREPACK_NPM_USERNAME, env.COREPACK_NPM_PASSWORD);
  const yarn = bearer(env.YARN_NPM_AUTH_TOKEN) || yarnBasic;
  return [
    ...loginAt(env.YARN_NPM_REGISTRY_SERVER || YARNPKG, sending(yarn), FILES.npm),
    ...loginAt(env.COREPACK_NPM_REGISTRY || NPMJS, sending(corepack), FILES.npm),
    ...variables.flatMap(([name, token]) => {
      const index = /^CARGO_REGISTRIES_.+_TOKEN$/.test(name) && env[name.replace(/TOKEN$/, 'INDEX')];
      return index ? loginAt(index, sending(token), FILES.cargo) : [];
    }),
  ];
}

function mavenSecret({ maven }: NetworkSettings, id: string | undefined): Secret | undefined {
  const server = elementsAt(maven, 'servers', 'server').find((each) => textAt(each, 'id') === id);
  const authorization = basic(textAt(server, 'username'), textAt(server, 'password'));
  const headers = elementsAt(server, 'configuration', 'httpHeaders', 'property').map((property) => [
    textAt(property, 'name').toLowerCase(),
    textAt(property, 'value'),
  ]);
  if (!authorization && headers.length === 0) return undefined;
  return { headers: { ...(authorization && { authorization }), ...Object.fromEntries(headers) } };
}

function pipSecret(settings: NetworkSettings, { url, name = '' }: Registry): Secret | undefined {
  const env = new Map(settings.variables);
  const prefix = `UV_INDEX_${name.toUpperCase().replace(/\W/g, '_')}`;
  const pem = readNamedFile(settingsOf(settings, 'pip').get('client-cert'));
  return sending(
    loginIn(url) ?? basic(env.get(`${prefix}_USERNAME`), env.get(`${prefix}_PASSWORD`)),
    pair(pem, pem),
  );
}

export function readLogins(settings: NetworkSettings, registries: Registry[]): Login[] {
  const ofRegistries = registries.flatMap((registry) => {
    const { tool, url, name } = registry;
    if (tool === 'pip') return loginAt(url, pipSecret(settings, registry), FILES.pip);
    const listed = tool === 'maven' ? mavenSecret(settings, name) : undefined;
    return loginAt(url, listed ?? sending(loginIn(url)), FILES[tool]);
  });
  const logins = [...npmLogins(settings, registries), ...variableLogins(settings), ...ofRegistries];
  return logins.map((login) => ({ ...login, registries: registries.map(({ url }) => url) }));
}

import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { unescape as decode } from 'node:querystring';
import type { XmlElement } from '../languages/common/xml.ts';
import { readCargoSettings } from './cargo-settings.ts';
import { readGoSettings } from './go-settings.ts';
import { readIfAble, readNpmrc, readPipConf, type Setting } from './ini.ts';
import { listMavenSettings, readMavenSettings } from './maven-settings.ts';

const NPM_KEY =
  /^((@[^:]+:)?registry|\/\/.+:.+|_auth(token)?|always-auth|(https?-|no-?)?proxy|ca(file|\[\])?|cert|key|strict-ssl|fetch-.+)$/i;
const PIP_KEY =
  /^((extra-)?index-url|no-index|find-links|trusted-host|proxy|(client-)?cert|(default-)?timeout|retries)$/i;
const OTHER_VARIABLES = [
  /^(https?|all|no)_proxy$/i,
  /^(SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE|GIT_SSL_CAINFO)$/,
  /^(YARN_(REGISTRY|NPM_.+|HTTPS?_PROXY)|COREPACK_(NPM_.+|INTEGRITY_KEYS))$/,
  /^UV_((DEFAULT_|EXTRA_)?INDEX.*|INSECURE_HOST|NATIVE_TLS)$/,
];
const NAMES_AN_ADDRESS = /proxy|registry|index|links$|host$/i;
export const HOLDS_A_SECRET = /(auth|token|ident|password|username|key)$/i;

/** The caller's registry, proxy and CA settings, and nothing else of their configuration. */
export interface NetworkSettings {
  variables: Setting[];
  npm: Setting[];
  pip: Setting[];
  cargo: Setting[];
  maven: XmlElement;
}

function isNetworkVariable(name: string): boolean {
  const [, tool, rest = ''] = /^(npm_config|pip)_(.+)$/i.exec(name) ?? [];
  if (!tool) return OTHER_VARIABLES.some((pattern) => pattern.test(name));
  return (/^npm/i.test(tool) ? NPM_KEY : PIP_KEY).test(rest.replace(/(?!^)_/g, '-'));
}

function readNpm(env: NodeJS.ProcessEnv, home: string): Setting[] {
  const global = env.npm_config_globalconfig ?? env.NPM_CONFIG_GLOBALCONFIG;
  const files = [
    // Debian's npm keeps its global file in /etc.
    ...(global ? [global] : ['/etc/npmrc', resolve(process.execPath, '../../etc/npmrc')]),
    env.npm_config_userconfig ?? env.NPM_CONFIG_USERCONFIG ?? join(home, '.npmrc'),
  ];
  const expand = (text: string): string => text.replace(/\$\{(\w+)\??\}/g, (_, name) => env[name] ?? '');
  return files
    .flatMap((file) => readNpmrc(readIfAble(file)))
    .map(([key, value]): Setting => [expand(key), expand(value)])
    .filter(([key]) => NPM_KEY.test(key));
}

function readPip(env: NodeJS.ProcessEnv, home: string): Setting[] {
  if (env.PIP_CONFIG_FILE === '/dev/null') return [];
  const texts = [
    ...(env.XDG_CONFIG_DIRS || '/etc/xdg').split(':').map((folder) => join(folder, 'pip/pip.conf')),
    '/etc/pip.conf',
    join(home, '.pip/pip.conf'),
    join(env.XDG_CONFIG_HOME || join(home, '.config'), 'pip/pip.conf'),
    env.VIRTUAL_ENV && join(env.VIRTUAL_ENV, 'pip.conf'),
    env.PIP_CONFIG_FILE,
  ].map(readIfAble);
  // The command's own section outranks the global one, whichever file each is in.
  return ['global', 'install']
    .flatMap((section) => texts.flatMap((text) => readPipConf(text, section)))
    .filter(([key]) => PIP_KEY.test(key));
}

export function readNetworkSettings(env: NodeJS.ProcessEnv = process.env): NetworkSettings {
  const home = env.HOME || homedir();
  const cargo = readCargoSettings(env, home);
  const variables = (Object.entries(env) as Setting[]).filter(([name]) => isNetworkVariable(name));
  return {
    variables: [...variables, ...readGoSettings(env, home), ...cargo.variables],
    cargo: cargo.sources,
    maven: readMavenSettings(env, home),
    npm: readNpm(env, home),
    pip: readPip(env, home),
  };
}

const all = ({ maven, ...lists }: NetworkSettings): Setting[] => [
  ...Object.values(lists).flat(),
  ...listMavenSettings(maven),
];

function addressesIn([key, value]: Setting): { written: string; url: URL }[] {
  const isAddress =
    NAMES_AN_ADDRESS.test(key) && !HOLDS_A_SECRET.test(key) && !/no.?(proxy|index)/i.test(key);
  // Go separates its proxies by commas and bars, which elsewhere may be part of a password.
  const words = isAddress ? value.split(key === 'GOPROXY' ? /[,|]/ : /\s+/) : [];
  // An npm credential's key starts with its registry.
  return [...words, ...(/^\/\/([^/]+)/.exec(key)?.slice(1) ?? [])].flatMap((written) => {
    const url = URL.parse(written.includes('://') ? written : `http://${written}`);
    return url?.host && /^\w.*[.:]/.test(written) ? [{ written, url }] : [];
  });
}

const LONG_TOKEN = /^(?=.*\d)[\w-]{20,}$/;
/** Both cases, mixed as in no name. */
const SHORT_TOKEN = /^(?=.*[a-z])(?=.*[A-Z])(?=.*(\d[a-zA-Z]|[a-z][A-Z]{2}))[a-zA-Z\d]{10,}$/;
const NAMED_TOKEN = /(?<=[?&][\w-]*(?:token|key|auth|secret|password|sig|signature)=)[^&]{8,}/gi;

/** The parts of an address's path and query that look like tokens. */
export function tokensIn({ pathname, search }: URL): string[] {
  const parts = `${pathname}${search}`.split(/[/?&=]/);
  const random = parts.filter((part) => LONG_TOKEN.test(part) || SHORT_TOKEN.test(part));
  return [...new Set([...random, ...(search.match(NAMED_TOKEN) ?? [])])];
}

const toBase64 = (text: string): string => Buffer.from(text).toString('base64');

/** A setting's credentials, in each form in which a tool may print or save them. */
function credentialsIn(setting: Setting): string[] {
  const [key, value] = setting;
  const inAddresses = addressesIn(setting).flatMap(({ written, url }) => {
    const [name, password] = [decode(url.username), decode(url.password)];
    const asWritten = /^(?:[\w+]+:\/\/)?[^:/]*:(.*)@/.exec(written)?.[1] ?? '';
    // A token may stand alone in place of the name, or be part of the path.
    const login = password ? [asWritten, url.password, password] : [url.username, name];
    return [...login, ...tokensIn(url), ...(name ? [toBase64(`${name}:${password}`)] : [])];
  });
  if (!HOLDS_A_SECRET.test(key.split(':').at(-1) ?? '')) return inAddresses;
  // npm keeps these two in base64.
  const decoded = /(^|:|config_)_(auth|password)$/i.test(key) ? Buffer.from(value, 'base64').toString() : '';
  return [...inAddresses, value, decoded, decoded.slice(decoded.indexOf(':') + 1)];
}

/** Where packages come from. A new token or proxy brings the same packages, so those are left out. */
export const registries = (settings: NetworkSettings): string[] =>
  all(settings)
    .filter(([key]) => key === 'GOPROXY' || !/proxy|trusted|insecure|^\/\//i.test(key))
    .flatMap((setting) => addressesIn(setting).map(({ url }) => `${setting[0]} ${url.host}${url.pathname}`))
    .sort();

/** Takes the settings' addresses and credentials out of a log. */
export function redact(text: string, settings: NetworkSettings): string {
  const addresses = all(settings)
    .flatMap(addressesIn)
    .flatMap(({ written, url }) => [written, url.host, url.hostname, url.username]);
  const secrets = [...addresses, ...all(settings).flatMap(credentialsIn)].filter(
    (part) => part.length > 3 && !/^(true|false|null)$/.test(part),
  );
  // All are found before any is replaced, since two may overlap.
  const isSecret = new Uint8Array(text.length);
  for (const secret of new Set(secrets))
    for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + 1))
      isSecret.fill(1, at, at + secret.length);
  let redacted = '';
  let from = 0;
  for (let at = isSecret.indexOf(1); at >= 0; at = isSecret.indexOf(1, from)) {
    redacted += `${text.slice(from, at)}[redacted]`;
    from = isSecret.indexOf(0, at);
    if (from < 0) return redacted;
  }
  return redacted + text.slice(from);
}

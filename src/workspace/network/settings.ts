import { homedir } from 'node:os';
import { unescape as decode } from 'node:querystring';
import {
  type ClientSettings,
  type SettingKind,
  type SettingPair,
  variablesNamed,
} from '../../languages/common/client-settings.ts';
import { REGISTRIES } from '../../languages/registries.ts';

const SHARED_VARIABLES = [
  /^(https?|all|no)_proxy$/i,
  /^(SSL_CERT_(FILE|DIR)|CURL_CA_BUNDLE|GIT_SSL_CAINFO)$/,
];
export const ADDRESS = /https?:\/\/\S+/gi;
const ADDRESS_IN_A_LIST = /https?:\/\/[^\s,|]+/gi;
const NAMES_AN_ADDRESS = /proxy|registry|index|links$|host$/i;
const HOLDS_A_SECRET = /(auth|token|ident|password|username|key)$/i;
const USUAL_KINDS: ClientSettings['kinds'] = {
  secret: new RegExp(`${HOLDS_A_SECRET.source}|client.cert$`, 'i'),
  authorityFiles: /(ca_?file|cainfo|cert_(file|dir)|ca_certs|ca_bundle)$/i,
};

/** The first holds the variables that all clients share. */
export type NetworkSettings = [shared: ClientSettings, ...ofRegistries: ClientSettings[]];

export interface ClientSetting {
  key: string;
  value: string;
  client: ClientSettings;
}

export const readNetworkSettings = (env: NodeJS.ProcessEnv = process.env): NetworkSettings => [
  { variables: SHARED_VARIABLES.flatMap((names) => variablesNamed(env, names)), saved: [] },
  ...REGISTRIES.flatMap(({ readSettings }) => readSettings?.(env, env.HOME || homedir()) ?? []),
];

/** Each comes before those that it outranks: variables first, and a file's later lines before its earlier ones. */
export function listSettings(clients: ClientSettings[]): ClientSetting[] {
  const of = (client: ClientSettings, list: SettingPair[]): ClientSetting[] =>
    list.map(([key, value]) => ({ key, value, client }));
  return [
    ...clients.flatMap((client) => of(client, client.variables)),
    ...clients.flatMap((client) => of(client, client.saved).reverse()),
  ];
}

export const isKind = (kind: SettingKind, { key, client }: ClientSetting): boolean =>
  [USUAL_KINDS[kind], client.kinds?.[kind]].some((keys) => keys?.test(key));

export const addressPattern = (setting: ClientSetting): RegExp =>
  isKind('registryList', setting) ? ADDRESS_IN_A_LIST : ADDRESS;

/** Those of proxies too, and those with no scheme. */
function addressesIn(setting: ClientSetting): { written: string; url: URL }[] {
  const { key, value } = setting;
  const mayHoldAny = !HOLDS_A_SECRET.test(key) && !/no.?(proxy|index)/i.test(key);
  // Elsewhere, a comma or a bar may be part of a password.
  const separator = isKind('registryList', setting) ? /[,|]/ : /\s+/;
  const words = mayHoldAny && NAMES_AN_ADDRESS.test(key) ? value.split(separator) : [];
  // Every address that `setup` may reach, whatever its key is and whatever stands before it, as in `name=address`.
  const embedded = (mayHoldAny && value.match(addressPattern(setting))) || [];
  // A credential's key may start with its registry.
  const inKey = /^\/\/([^/]+)/.exec(key)?.slice(1) ?? [];
  return [...new Set([...words, ...embedded, ...inKey])].flatMap((written) => {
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
function credentialsIn(setting: ClientSetting): string[] {
  const { key, value } = setting;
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
export const registriesKey = (settings: ClientSettings[]): string[] =>
  listSettings(settings)
    .filter(
      (setting) => isKind('registryList', setting) || !/proxy|trusted|insecure|^\/\//i.test(setting.key),
    )
    .flatMap((setting) => addressesIn(setting).map(({ url }) => `${setting.key} ${url.host}${url.pathname}`))
    .sort();

/** Takes the settings' addresses and credentials out of a log. */
export function redact(text: string, settings: ClientSettings[] = readNetworkSettings()): string {
  const addresses = listSettings(settings)
    .flatMap(addressesIn)
    .flatMap(({ written, url }) => [written, url.host, url.hostname, url.username]);
  const secrets = [...addresses, ...listSettings(settings).flatMap(credentialsIn)].filter(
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

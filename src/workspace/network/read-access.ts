// Splits the user's settings in two: what the forwarder holds, and what the sandbox may see.

import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import {
  type Access,
  type Alias,
  type Destination,
  destinationOf,
  HOSTS_VARIABLE,
  parseDestination,
} from '../../sandbox/network/access.ts';
import { withStandIns } from '../../sandbox/network/logins.ts';
import { InputError } from '../../verdict/input-error.ts';
import type { Setting } from '../ini.ts';
import { only, withTexts } from '../maven-settings.ts';
import { type NetworkSettings, tokensIn } from '../network-settings.ts';
import {
  addressPattern,
  isCredential,
  isProxySetting,
  listRegistries,
  type Registry,
  settingsOf,
} from './addresses.ts';
import { proxyChooser } from './choose-proxy.ts';
import { readLogins, readNamedFile } from './read-logins.ts';

// Those of Debian, Fedora, and Alpine and macOS.
const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/cert.pem',
];
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[\w+/=\s]+-----END CERTIFICATE-----/g;
export const NAMES_AUTHORITIES = /(ca_?file|cainfo|^(pip_)?cert|cert_(file|dir)|ca_certs|ca_bundle)$/i;

/** The hosts that the user allows beyond the usual. Only the environment can say, never a case or a request. */
export function allowedHosts(): Destination[] | 'all' {
  const entries: string[] = process.env[HOSTS_VARIABLE]?.match(/[^\s,]+/g) ?? [];
  if (entries.includes('*')) return 'all';
  return entries.map((entry) => {
    const destination = parseDestination(entry);
    if (destination) return destination;
    throw new InputError(
      `${HOSTS_VARIABLE} must list hosts, such as \`localhost:8080,[::1]:8080,git.example\`, or be \`*\`.`,
    );
  });
}

function readAuthorities({ variables, npm, pip }: NetworkSettings): string[] {
  const filesAt = (path: string): string[] =>
    existsSync(path) && statSync(path).isDirectory()
      ? readdirSync(path).map((name) => join(path, name))
      : [path];
  const named = [...variables, ...npm, ...pip]
    .filter(([key]) => NAMES_AUTHORITIES.test(key))
    .flatMap(([, value]) => value.split(':').flatMap(filesAt));
  const inline = [...variables, ...npm].filter(([key]) => /^(npm_config_)?ca(\[\])?$/i.test(key));
  const texts = [
    ...rootCertificates,
    ...[...new Set([...SYSTEM_BUNDLES, ...named])].map(readNamedFile),
    ...inline.map(([, value]) => value.replaceAll('\\n', '\n')),
  ];
  const found = texts.join('\n').match(CERTIFICATE) ?? [];
  return [...new Map(found.map((pem) => [pem.replace(/\s/g, ''), pem])).values()];
}

function unverifiedHosts(settings: NetworkSettings, registries: Registry[]): Destination[] {
  const named = [
    settingsOf(settings, 'pip').get('trusted-host'),
    new Map(settings.variables).get('UV_INSECURE_HOST'),
  ];
  const isLax = settingsOf(settings, 'npm').get('strict-ssl') === 'false';
  const ofNpm = [...settingsOf(settings, 'npm').keys()].flatMap((key) => /^\/\/([^/]+)/.exec(key)?.[1] ?? []);
  const hosts = [
    ...named.flatMap((list) => list?.replace(/\w+:\/\//g, '').split(/\s+/) ?? []),
    ...(isLax ? [...ofNpm, ...registries.flatMap(({ tool, url }) => (tool === 'npm' ? url.host : []))] : []),
  ];
  return hosts.flatMap((host) => parseDestination(host) ?? []);
}

function findAliases(registries: Registry[], isKnown: (text: string) => boolean): Alias[] {
  const tokens = [...new Set(registries.flatMap(({ url }) => tokensIn(url)))];
  return registries.flatMap(({ url }) => {
    const address = `${url.origin}${url.pathname}${url.search}`;
    return tokensIn(url)
      .filter((token) => !isKnown(token))
      .map((token) => {
        const start = address.slice(0, address.indexOf(token, url.origin.length));
        const standIn = `withheld-${tokens.indexOf(token)}-`;
        return { token, standIn, shown: start + standIn, real: start + token };
      });
  });
}

function withoutSecrets(settings: NetworkSettings, aliases: Alias[]): NetworkSettings {
  const bare = (written: string): string => {
    const url = URL.parse(written);
    if (!url) return '';
    const address = url.username || url.password ? `${url.origin}${url.pathname}${url.search}` : written;
    return withStandIns(address, aliases);
  };
  const shown = (list: Setting[], isKept: (key: string) => boolean = () => false): Setting[] =>
    list.flatMap(([key, value]): Setting[] => {
      // Cargo will not ask a private registry for anything unless it has some token for it.
      if (/^CARGO_REGISTRIES_.+_TOKEN$/.test(key)) return [[key, 'withheld']];
      if (!isKept(key) && (isCredential(key) || isProxySetting(key))) return [];
      return [[key, value.replace(addressPattern(key), bare)]];
    });
  return {
    variables: shown(settings.variables),
    npm: shown(settings.npm),
    pip: shown(settings.pip, (key) => key === 'cert'),
    cargo: shown(settings.cargo),
    maven: withTexts(only(settings.maven, ['mirrors', 'profiles', 'activeProfiles']), ({ text }) =>
      text.replace(addressPattern('url'), bare),
    ),
  };
}

/** @param isKnown Whether the sandbox can read a text already, so that it is no secret. */
export function readAccess(
  settings: NetworkSettings,
  isKnown: (text: string) => boolean = () => false,
): { access: Access; shown: NetworkSettings } {
  const registries = listRegistries(settings);
  const logins = readLogins(settings, registries);
  const aliases = findAliases(registries, isKnown);
  const listed = allowedHosts();
  const configured = [...registries, ...logins].map(({ url }) => destinationOf(url));
  const access: Access = {
    allowed: listed === 'all' ? listed : [...listed, ...configured],
    logins,
    aliases,
    proxyFor: proxyChooser(settings, registries),
    authorities: readAuthorities(settings),
    unverified: unverifiedHosts(settings, registries),
  };
  return { access, shown: withoutSecrets(settings, aliases) };
}

// The files and variables by which each tool in the sandbox finds its registry and the forwarder.

import { constants } from 'node:fs';
import { access, cp, mkdir, realpath, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import type { XmlElement } from '../../languages/common/xml.ts';
import { INSIDE } from '../../sandbox/sandbox.ts';
import { writeCargoSettings } from '../cargo-settings.ts';
import { type Setting, writeNpmrc, writePipConf } from '../ini.ts';
import { element, withMavenSettings, writeMavenSettings } from '../maven-settings.ts';
import type { NetworkSettings } from '../network-settings.ts';
import { NAMES_AUTHORITIES } from './read-access.ts';

// The sandbox shows these already.
const SYSTEM_FILES = /^\/(usr|etc\/ssl\/certs)(\/|$)/;
const NPMRC = '/tmp/.npmrc';
const PROXY_VARIABLES = [
  ...['http_proxy', 'https_proxy', 'HTTP_PROXY', 'HTTPS_PROXY'],
  // These outrank a proxy in the project's own files, which could not be reached.
  ...[
    'npm_config_proxy',
    'npm_config_https_proxy',
    'YARN_HTTP_PROXY',
    'YARN_HTTPS_PROXY',
    'CARGO_HTTP_PROXY',
  ],
];
const BUNDLE_VARIABLES = [
  ...['SSL_CERT_FILE', 'NODE_EXTRA_CA_CERTS', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE', 'GIT_SSL_CAINFO'],
  ...['npm_config_cafile', 'PIP_CERT', 'CARGO_HTTP_CAINFO'],
];

/** The forwarder, as the sandbox meets it. */
export interface Entrance {
  port: number;
  /** Whether loopback needs no proxy, so that a server of `setup`'s own can be reached. */
  ownsLoopback: boolean;
  /** All that tools must trust, if the forwarder has a certificate of its own. */
  trust?: { pem: string; java: Buffer };
}

/** Copies a file or folder that a setting names into `folder`, and returns its path in the sandbox. */
async function bringFile(written: string, folder: string, index: number): Promise<string> {
  const path = written.replace(/^file:\/\/(?=\/)/, '').replace(/^~(?=\/)/, homedir());
  const real = path.startsWith('/') ? await realpath(path).catch(() => undefined) : undefined;
  if (!real) return written;
  if (SYSTEM_FILES.test(real)) return real;
  const name = `${index}-${basename(path).replace(/[^\w.-]/g, '_')}`;
  // Folders of certificates often hold links that lead nowhere.
  const filter = (source: string): Promise<boolean> =>
    access(source, constants.R_OK).then(
      () => true,
      () => false,
    );
  await cp(real, join(folder, name), { recursive: true, dereference: true, filter });
  return join(INSIDE.input, name);
}

function withMavenProxy(settings: XmlElement, port: number): XmlElement {
  const proxies = ['http', 'https'].map((protocol) => {
    const fields = { id: protocol, protocol, host: '127.0.0.1', port: String(port) };
    return element(
      'proxy',
      Object.entries(fields).map(([name, text]) => element(name, text)),
    );
  });
  return element('settings', [...settings.children, element('proxies', proxies)]);
}

async function entranceVariables(
  { port, ownsLoopback, trust }: Entrance,
  folder: string,
): Promise<Setting[]> {
  const java = [
    ...['http', 'https'].flatMap((scheme) => [
      `${scheme}.proxyHost=127.0.0.1`,
      `${scheme}.proxyPort=${port}`,
    ]),
    // For a Maven that is given other settings than ours.
    'aether.connector.http.useSystemProperties=true',
    ...(trust ? [`javax.net.ssl.trustStore=${INSIDE.input}/trust.jks`] : []),
  ];
  if (trust) {
    await writeFile(join(folder, 'trust.pem'), trust.pem);
    await writeFile(join(folder, 'trust.jks'), trust.java);
  }
  const each = (names: string[], value: string): Setting[] => names.map((name) => [name, value]);
  return [
    ...each(PROXY_VARIABLES, `http://127.0.0.1:${port}`),
    ...each(['no_proxy', 'NO_PROXY'], ownsLoopback ? 'localhost,127.0.0.1,::1' : ''),
    ...each(trust ? BUNDLE_VARIABLES : [], join(INSIDE.input, 'trust.pem')),
    ['NODE_USE_ENV_PROXY', '1'],
    ['JAVA_TOOL_OPTIONS', java.map((property) => `-D${property}`).join(' ')],
  ];
}

/** Writes settings that hold no secret into a folder to be mounted at `INSIDE.input`, and returns their variables. */
export async function writeNetworkSettings(
  settings: NetworkSettings,
  entrance: Entrance,
  folder: string,
): Promise<Record<string, string>> {
  await mkdir(folder);
  let copies = 0;
  const relocate = async ([key, value]: Setting): Promise<Setting> => {
    const isLinks = /find.links$/i.test(key);
    if (!isLinks && !NAMES_AUTHORITIES.test(key)) return [key, value];
    const separator = isLinks ? ' ' : /dir$/i.test(key) ? ':' : '\n';
    const paths = await Promise.all(value.split(separator).map((path) => bringFile(path, folder, copies++)));
    return [key, paths.join(separator)];
  };
  // The one bundle has all of these authorities in it.
  const isInBundle = ([key]: Setting): boolean =>
    entrance.trust !== undefined && (NAMES_AUTHORITIES.test(key) || /^(npm_config_)?ca(\[\])?$/i.test(key));
  const relocated = (list: Setting[]): Promise<Setting[]> =>
    Promise.all(list.filter((setting) => !isInBundle(setting)).map(relocate));
  await writeFile(join(folder, 'npmrc'), writeNpmrc(await relocated(settings.npm)));
  await writeFile(join(folder, 'pip.conf'), writePipConf(await relocated(settings.pip)));
  await writeCargoSettings(settings.cargo, settings.variables, join(folder, 'cargo'));
  await writeMavenSettings(withMavenProxy(settings.maven, entrance.port), folder);
  return {
    ...Object.fromEntries(await relocated(settings.variables)),
    ...Object.fromEntries(await entranceVariables(entrance, folder)),
    npm_config_userconfig: NPMRC,
    PIP_CONFIG_FILE: join(INSIDE.input, 'pip.conf'),
    // Caches, logs and lockfiles record addresses. These keep them out of the layer.
    npm_config_cache: '/tmp/npm-cache',
    npm_config_omit_lockfile_registry_resolved: 'true',
    PIP_NO_CACHE_DIR: '1',
    UV_NO_CACHE: '1',
  };
}

/** `npm config set` writes to the user's file, so the command gets a copy that ends with the run. */
export const withNetworkSettings = (command: string): string =>
  `command -p cp ${INSIDE.input}/npmrc ${NPMRC}; ${withMavenSettings(command)}`;

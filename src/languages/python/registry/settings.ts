// The settings of pip and uv.

import { join } from 'node:path';
import { basicLogin, loginIn } from '../../../sandbox/network/logins.ts';
import { INSIDE } from '../../../sandbox/sandbox.ts';
import {
  type ClientSettings,
  clientCertificate,
  loginAt,
  readIfAble,
  readNamedFile,
  type SettingPair,
  variablesNamed,
  withVariables,
} from '../../common/client-settings.ts';

const KEYS =
  /^((extra-)?index-url|no-index|find-links|trusted-host|proxy|(client-)?cert|(default-)?timeout|retries)$/i;
const OTHER_VARIABLES = /^(REQUESTS_CA_BUNDLE|UV_((DEFAULT_|EXTRA_)?INDEX.*|INSECURE_HOST|NATIVE_TLS))$/;
const DISTRIBUTION = /\.(whl|zip|tgz|tar\.(gz|bz2|xz))(\.metadata)?$/;

/** One section, in order. No INI library joins a value that goes on over indented lines, as pip does. */
export function readPipConf(text: string, wanted: string): SettingPair[] {
  const settings: SettingPair[] = [];
  let section = '';
  let open: { setting: SettingPair; indent: number } | undefined;
  for (const line of text.split(/\r?\n/)) {
    const content = line.trim();
    const indent = line.length - line.trimStart().length;
    if (/^([#;]|$)/.test(content)) continue;
    if (open && indent > open.indent) {
      open.setting[1] = `${open.setting[1]} ${content}`.trim();
      continue;
    }
    const [, heading, key, value = ''] = /^(?:\[(.+)\]|([^=:]+)[=:](.*))/s.exec(content) ?? [];
    section = heading ?? section;
    const name = key?.trim().toLowerCase().replaceAll('_', '-').replace(/^--/, '');
    open = name ? { setting: [name, value.trim()], indent } : undefined;
    if (open && section === wanted) settings.push(open.setting);
  }
  return settings;
}

/** pip refuses a file that gives a key twice, so only the last of each is written. */
export const writePipConf = (settings: SettingPair[]): string =>
  `[global]\n${[...new Map(settings)].map(([key, value]) => `${key} = ${value}\n`).join('')}`;

function readFiles(env: NodeJS.ProcessEnv, home: string): SettingPair[] {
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
  return ['global', 'install'].flatMap((section) => texts.flatMap((text) => readPipConf(text, section)));
}

const forSetup: ClientSettings['forSetup'] = ({ saved }, { trust }) => ({
  env: {
    ...(trust && { REQUESTS_CA_BUNDLE: trust.file, PIP_CERT: trust.file }),
    PIP_CONFIG_FILE: join(INSIDE.input, 'pip.conf'),
    // Caches record addresses. These keep them out of the layer.
    PIP_NO_CACHE_DIR: '1',
    UV_NO_CACHE: '1',
    // The system's Python is read-only in the sandbox, so Debian's guard of it protects nothing.
    PIP_BREAK_SYSTEM_PACKAGES: '1',
  },
  files: { 'pip.conf': writePipConf(saved) },
});

export function readPipSettings(env: NodeJS.ProcessEnv, home: string): ClientSettings {
  const { saved, variables, inForce } = withVariables(readFiles(env, home), env, /^pip_/i, KEYS);
  return {
    saved,
    variables: [...variables, ...variablesNamed(env, OTHER_VARIABLES)],
    kinds: { authorityFiles: /^(pip_)?cert$/i, packageFolders: /find.links$/i },
    files: DISTRIBUTION,
    logins: (registries) =>
      registries.flatMap(({ url, name = '' }) => {
        const prefix = `UV_INDEX_${name.toUpperCase().replace(/\W/g, '_')}`;
        const authorization =
          loginIn(url) ?? basicLogin(env[`${prefix}_USERNAME`], env[`${prefix}_PASSWORD`]);
        const pem = readNamedFile(inForce.get('client-cert'));
        return loginAt(url, { authorization, tls: clientCertificate(pem, pem) }, DISTRIBUTION);
      }),
    proxies: () => [{ http: inForce.get('proxy'), https: inForce.get('proxy') }],
    unverifiedHosts: () =>
      [inForce.get('trusted-host'), env.UV_INSECURE_HOST].flatMap(
        (list) => list?.replace(/\w+:\/\//g, '').split(/\s+/) ?? [],
      ),
    forSetup,
  };
}

// Bundler's mirrors, logins and certificates. A variable and a key of its file have the same name.
import { join } from 'node:path';
import { INSIDE } from '../../../sandbox/sandbox.ts';
import {
  type ClientSettings,
  readIfAble,
  type SettingPair,
  variablesNamed,
} from '../../common/client-settings.ts';

const FOR_SETUP = /^BUNDLE_(MIRROR__|SSL_CA_CERT$)/;
const HOST = /^[a-z\d-]+(\.[a-z\d-]+)+$/;
/** Settings whose names read as a host's. */
const NO_HOST = /^(mirror\.|(build|gem|git|local)\.[^.]+$|github\.https$)/;
/** A login for these opens the user's repositories, which no `setup` should get unasked. */
const GIT_HOST = /^(github\.com|gitlab\.com|bitbucket\.org)$/;

/** Bundler's file looks like YAML, but Bundler reads it line by line, and knows no escapes. */
export const readBundlerConfig = (text: string): SettingPair[] =>
  Array.from(text.matchAll(/^(BUNDLE_\S+): (["']?)(.*)\2\r?$/gm), ([, key = '', , value = '']) => [
    key.replaceAll('.', '__'),
    value,
  ]);

export const writeBundlerConfig = (settings: SettingPair[]): string =>
  `---\n${settings.map(([key, value]) => `${key}: "${value}"\n`).join('')}`;

const nameOf = (key: string): string =>
  key.slice('BUNDLE_'.length).replaceAll('___', '-').replaceAll('__', '.').toLowerCase();

/** Both Bundler and an address escape a login with `%`. */
function withLogin(address: string, login: string | undefined): string {
  const url = URL.parse(address);
  if (!url || !login || url.username) return address;
  const [name = '', ...password] = login.split(':');
  return Object.assign(url, { username: name, password: password.join(':') }).href;
}

/** The source that a key holds the login for, if it does. */
function sourceOf(name: string): string | undefined {
  const address = HOST.test(name) && !NO_HOST.test(name) ? `https://${name}/` : name;
  const url = /^https?:\/\//.test(address) ? URL.parse(address) : null;
  return url && !GIT_HOST.test(url.hostname) ? address : undefined;
}

export function readBundlerSettings(env: NodeJS.ProcessEnv, home: string): ClientSettings {
  const file =
    env.BUNDLE_CONFIG ||
    env.BUNDLE_USER_CONFIG ||
    join(env.BUNDLE_USER_HOME || join(home, '.bundle'), 'config');
  const inFile = env.BUNDLE_IGNORE_CONFIG ? [] : readBundlerConfig(readIfAble(file));
  const all = [...new Map([...inFile, ...variablesNamed(env, /^BUNDLE_/)])];
  const logins = new Map(all.map(([key, value]) => [sourceOf(nameOf(key)), value]));
  const loginFor = (address: string): string | undefined =>
    logins.get(`https://${URL.parse(address)?.hostname}/`);
  // A login goes into its address, from which the forwarder takes it.
  const saved = all.flatMap(([key, value]): SettingPair[] => {
    if (FOR_SETUP.test(key)) return [[key, withLogin(value, loginFor(value))]];
    const source = sourceOf(nameOf(key));
    return source ? [['source', withLogin(source, value)]] : [];
  });
  return {
    variables: [],
    saved,
    kinds: { authorityFiles: /^BUNDLE_SSL_CA_CERT$/ },
    forSetup(shown) {
      const settings = shown.saved.filter(([key]) => FOR_SETUP.test(key));
      if (settings.length === 0) return {};
      return {
        env: { BUNDLE_USER_CONFIG: join(INSIDE.input, 'bundler-config') },
        files: { 'bundler-config': writeBundlerConfig(settings) },
      };
    },
  };
}

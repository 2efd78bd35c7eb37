// Maven's mirror, proxy and login settings: how they reach `setup`, and how later steps do without them.

import { join } from 'node:path';
import { uniqBy } from 'es-toolkit/array';
import type { Login } from '../../../sandbox/network/access.ts';
import { basicLogin } from '../../../sandbox/network/logins.ts';
import { INSIDE } from '../../../sandbox/sandbox.ts';
import {
  type ClientSettings,
  type ProxySetting,
  readIfAble,
  type SettingPair,
  type SetupAdditions,
  type SetupNetwork,
} from '../../common/client-settings.ts';
import { descendants, elementsAt, parseXml, printXml, textAt, type XmlElement } from '../../common/xml.ts';
import { findMavenSettings } from '../installation.ts';
import { javaTrustStore } from './trust-store.ts';

const DURING_SETUP = '/tmp/.maven-settings.xml';
const SCHEMES = ['http', 'https'];
const SECRETS: Record<string, string> = { username: 'username', password: 'password', value: 'token' };

const element = (name: string, content: XmlElement[] | string): XmlElement =>
  typeof content === 'string' ? { name, text: content, children: [] } : { name, text: '', children: content };

function only({ name, children }: XmlElement, names: string[]): XmlElement {
  const kept = children.filter((child) => names.includes(child.name));
  return element(name, kept);
}

function withTexts(from: XmlElement, change: (leaf: XmlElement) => string): XmlElement {
  const children = from.children.map((child) => withTexts(child, change));
  return element(from.name, children.length > 0 ? children : change(from));
}

/** The user's settings over the installation's, with nothing but where packages come from. */
function readFiles(env: NodeJS.ProcessEnv, home: string): XmlElement {
  const files = [join(home, '.m2/settings.xml'), findMavenSettings(env.PATH)].map((file) =>
    parseXml(readIfAble(file)),
  );
  const everyOne = (...path: string[]): XmlElement[] => files.flatMap((file) => elementsAt(file, ...path));
  const idOf = (item: XmlElement): string => textAt(item, 'id');
  const listed = (...path: string[]): XmlElement[] => uniqBy(everyOne(...path), idOf);

  const mirrors = listed('mirrors', 'mirror');
  const profiles = listed('profiles', 'profile').map((profile) =>
    only(profile, ['id', 'activation', 'repositories', 'pluginRepositories']),
  );
  // Any other login is for publishing, which no download needs.
  const sources = [...mirrors, ...profiles.flatMap(descendants)].map(idOf).filter(Boolean);
  const servers = listed('servers', 'server')
    .filter((server) => sources.includes(idOf(server)))
    .map((server) => only(server, ['id', 'username', 'password', 'configuration']));
  const settings = element('settings', [
    element('mirrors', mirrors),
    element('proxies', listed('proxies', 'proxy')),
    element('servers', servers),
    element('profiles', profiles),
    element('activeProfiles', everyOne('activeProfiles', 'activeProfile')),
  ]);
  return withTexts(settings, ({ text }) =>
    text.replace(/\$\{env\.(\w+)\}/g, (written, name) => env[name] ?? written),
  );
}

const inside = (settings: XmlElement, ...lists: string[]): XmlElement[] =>
  lists.flatMap((list) => elementsAt(settings, list).flatMap(descendants));

/** Maven ships with a mirror that only blocks plain HTTP. */
const repositoriesIn = (settings: XmlElement): XmlElement[] =>
  inside(settings, 'mirrors', 'profiles').filter(
    (item) => textAt(item, 'url') && textAt(item, 'blocked') !== 'true',
  );

/** The addresses and credentials, under names that say which is which. */
function listSettings(settings: XmlElement): SettingPair[] {
  return [
    ...repositoriesIn(settings).map((item): SettingPair => ['maven-registry', textAt(item, 'url')]),
    ...elementsAt(settings, 'proxies', 'proxy', 'host').map(({ text }): SettingPair => ['maven-proxy', text]),
    ...inside(settings, 'servers', 'proxies').flatMap(({ name, text }): SettingPair[] =>
      Object.hasOwn(SECRETS, name) ? [[`maven-${SECRETS[name]}`, text]] : [],
    ),
  ];
}

function loginOf(repository: XmlElement, settings: XmlElement): Login[] {
  const url = URL.parse(/https?:\/\/\S+/i.exec(textAt(repository, 'url'))?.[0] ?? '');
  const server = elementsAt(settings, 'servers', 'server').find(
    (each) => textAt(each, 'id') === textAt(repository, 'id'),
  );
  const authorization = basicLogin(textAt(server, 'username'), textAt(server, 'password'));
  const others = elementsAt(server, 'configuration', 'httpHeaders', 'property').map((property) => [
    textAt(property, 'name').toLowerCase(),
    textAt(property, 'value'),
  ]);
  if (!url || (!authorization && others.length === 0)) return [];
  const headers = { ...(authorization && { authorization }), ...Object.fromEntries(others) };
  return [{ url: new URL(url.pathname, url.origin), headers }];
}

const proxiesIn = (settings: XmlElement): ProxySetting[] =>
  elementsAt(settings, 'proxies', 'proxy')
    .filter((proxy) => textAt(proxy, 'active') !== 'false')
    .map((proxy) => {
      const [name, password] = ['username', 'password'].map((key) => encodeURIComponent(textAt(proxy, key)));
      const address = `${name}:${password}@${textAt(proxy, 'host')}:${textAt(proxy, 'port') || 8080}`;
      return { http: address, https: address, except: textAt(proxy, 'nonProxyHosts') };
    });

/** Runs a command with the user's settings as Maven's, and leaves a Maven that works offline. */
function withMavenSettings(command: string): string {
  const before = `command -p cp ${INSIDE.input}/maven.xml ${DURING_SETUP}; command -p mkdir -p ~/.m2; command -p ln -s ${DURING_SETUP} ~/.m2/settings.xml`;
  // These files record addresses, and tie each download to the one that it came from.
  const after = `[ ! -L ~/.m2/settings.xml ] || command -p rm ~/.m2/settings.xml
command -p rmdir ~/.m2 2>/dev/null && exit
command -p find ~/.m2 \\( -name _remote.repositories -o -name resolver-status.properties -o -name '*.lastUpdated' \\) -delete
[ -e ~/.m2/settings.xml ] || command -p cp ${INSIDE.input}/maven-offline.xml ~/.m2/settings.xml`;
  return `${before}; (${command}\n) || exit\n${after}\nexit 0`;
}

/** Makes two files of settings: one for `setup`, and one for later steps. */
function forSetup(
  settings: XmlElement,
  { port, trust, caseEnv, withoutSecrets }: SetupNetwork,
): SetupAdditions {
  const shown = withTexts(only(settings, ['mirrors', 'profiles', 'activeProfiles']), ({ text }) =>
    withoutSecrets(text),
  );
  // Maven files what it knows of versions under the id of the repository that told it, so the ids must stay.
  const ids = withTexts(shown, ({ name, text }) => (name === 'url' ? 'https://mirror.invalid' : text));
  const proxies = SCHEMES.map((protocol) => {
    const fields = Object.entries({ id: protocol, protocol, host: '127.0.0.1', port: String(port) });
    const children = fields.map(([name, text]) => element(name, text));
    return element('proxy', children);
  });
  const options = [
    ...SCHEMES.flatMap((scheme) => [`-D${scheme}.proxyHost=127.0.0.1`, `-D${scheme}.proxyPort=${port}`]),
    // For a Maven that is given other settings than ours.
    '-Daether.connector.http.useSystemProperties=true',
    ...(trust ? [`-Djavax.net.ssl.trustStore=${INSIDE.input}/trust.jks`] : []),
  ];
  return {
    env: { JAVA_TOOL_OPTIONS: `${caseEnv.JAVA_TOOL_OPTIONS ?? ''} ${options.join(' ')}`.trim() },
    files: {
      'maven.xml': printXml(element('settings', [...shown.children, element('proxies', proxies)])),
      'maven-offline.xml': printXml(element('settings', [element('offline', 'true'), ...ids.children])),
      ...(trust && { 'trust.jks': javaTrustStore(trust.certificates) }),
    },
    wrap: withMavenSettings,
  };
}

export function readMavenSettings(env: NodeJS.ProcessEnv, home: string): ClientSettings {
  const settings = readFiles(env, home);
  return {
    variables: [],
    saved: listSettings(settings),
    logins: () => repositoriesIn(settings).flatMap((repository) => loginOf(repository, settings)),
    proxies: () => proxiesIn(settings),
    forSetup: (_, network) => forSetup(settings, network),
  };
}

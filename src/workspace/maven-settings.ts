// Maven's mirror, proxy and login settings: how they reach `setup`, and how later steps do without them.

import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  descendants,
  elementsAt,
  parseXml,
  printXml,
  textAt,
  type XmlElement,
} from '../languages/common/xml.ts';
import { INSIDE } from '../sandbox/sandbox.ts';
import { findMavenSettings } from '../sandbox/toolchains.ts';
import { readIfAble, type Setting } from './ini.ts';

const DURING_SETUP = '/tmp/.maven-settings.xml';
const SECRETS: Record<string, string> = { username: 'username', password: 'password', value: 'token' };

export const element = (name: string, content: XmlElement[] | string): XmlElement =>
  typeof content === 'string' ? { name, text: content, children: [] } : { name, text: '', children: content };

export const only = ({ name, children }: XmlElement, names: string[]): XmlElement =>
  element(
    name,
    children.filter((child) => names.includes(child.name)),
  );

export function withTexts(from: XmlElement, change: (leaf: XmlElement) => string): XmlElement {
  const { name, children } = from;
  return element(
    name,
    children.length > 0 ? children.map((child) => withTexts(child, change)) : change(from),
  );
}

/** The user's settings over the installation's, with nothing but where packages come from. */
export function readMavenSettings(env: NodeJS.ProcessEnv, home: string): XmlElement {
  const files = [join(home, '.m2/settings.xml'), findMavenSettings(env.PATH ?? '')].map((file) =>
    parseXml(readIfAble(file)),
  );
  const everyOne = (...path: string[]): XmlElement[] => files.flatMap((file) => elementsAt(file, ...path));
  const idOf = (item: XmlElement): string => textAt(item, 'id');
  const listed = (...path: string[]): XmlElement[] =>
    everyOne(...path).filter((item, at, all) => all.findIndex((other) => idOf(other) === idOf(item)) === at);

  const mirrors = listed('mirrors', 'mirror');
  const profiles = listed('profiles', 'profile').map((profile) =>
    only(profile, ['id', 'activation', 'repositories', 'pluginRepositories']),
  );
  // Any other login is for publishing, which no download needs.
  const sources = [...mirrors, ...profiles.flatMap(descendants)].map(idOf).filter(Boolean);
  const servers = listed('servers', 'server').filter((server) => sources.includes(idOf(server)));
  const settings = element('settings', [
    element('mirrors', mirrors),
    element('proxies', listed('proxies', 'proxy')),
    element(
      'servers',
      servers.map((server) => only(server, ['id', 'username', 'password', 'configuration'])),
    ),
    element('profiles', profiles),
    element('activeProfiles', everyOne('activeProfiles', 'activeProfile')),
  ]);
  return withTexts(settings, ({ text }) =>
    text.replace(/\$\{env\.(\w+)\}/g, (written, name) => env[name] ?? written),
  );
}

/** The addresses and credentials in them, under names that say which is which. */
export function listMavenSettings(settings: XmlElement): Setting[] {
  const inside = (...lists: string[]): XmlElement[] =>
    lists.flatMap((list) => elementsAt(settings, list).flatMap(descendants));
  const addresses = inside('mirrors', 'profiles', 'proxies')
    // Maven ships with a mirror that only blocks plain HTTP.
    .filter((item) => textAt(item, 'blocked') !== 'true')
    .flatMap((item) => [
      ...elementsAt(item, 'url').map(({ text }): Setting => ['maven-registry', text]),
      ...elementsAt(item, 'host').map(({ text }): Setting => ['maven-proxy', text]),
    ]);
  const secrets = inside('servers', 'proxies').flatMap(({ name, text }): Setting[] =>
    Object.hasOwn(SECRETS, name) ? [[`maven-${SECRETS[name]}`, text]] : [],
  );
  return [...addresses, ...secrets];
}

/** Writes two files into the folder to be mounted at `INSIDE.input`: one for `setup`, and one for later steps. */
export async function writeMavenSettings(settings: XmlElement, folder: string): Promise<void> {
  // Maven files what it knows of versions under the id of the repository that told it, so the ids must stay.
  const ids = withTexts(only(settings, ['mirrors', 'profiles', 'activeProfiles']), ({ name, text }) =>
    name === 'url' ? 'https://mirror.invalid' : text,
  );
  await writeFile(join(folder, 'maven.xml'), printXml(settings));
  await writeFile(
    join(folder, 'maven-offline.xml'),
    printXml(element('settings', [element('offline', 'true'), ...ids.children])),
  );
}

/** Runs a command with the user's settings as Maven's, and leaves a Maven that works offline. */
export function withMavenSettings(command: string): string {
  const before = `command -p cp ${INSIDE.input}/maven.xml ${DURING_SETUP}; command -p mkdir -p ~/.m2; command -p ln -s ${DURING_SETUP} ~/.m2/settings.xml`;
  // These files record addresses, and tie each download to the one that it came from.
  const after = `[ ! -L ~/.m2/settings.xml ] || command -p rm ~/.m2/settings.xml
command -p rmdir ~/.m2 2>/dev/null && exit
command -p find ~/.m2 \\( -name _remote.repositories -o -name resolver-status.properties -o -name '*.lastUpdated' \\) -delete
[ -e ~/.m2/settings.xml ] || command -p cp ${INSIDE.input}/maven-offline.xml ~/.m2/settings.xml`;
  return `${before}; (${command}\n) || exit\n${after}\nexit 0`;
}

// Go's proxy settings, which `go env -w` keeps in a file, and whose logins are in `.netrc`.

import { join } from 'node:path';
import { readIfAble, type SettingPair } from '../../common/client-settings.ts';

const GO_VARIABLE = /^GO(PROXY|NOPROXY|SUMDB|NOSUMDB|PRIVATE|INSECURE|VCS)$/;
/** Go takes such a proxy to speak HTTPS. Its login is only found once the address says so. */
const WITHOUT_SCHEME = /(?<=^|[,|]) *(?![^,|]*:\/)(\w[^,|]*[.:/])/g;

interface NetrcEntry {
  machine: string;
  login: string;
  password: string;
}

/** The complete entries of a `.netrc`. Like Go, it passes over macros and stops at `default`. */
export function readNetrc(text: string): NetrcEntry[] {
  const lines = text.replace(/(^|\s)macdef\s.*?(\n\r?\n|$)/gs, '\n').split('\n');
  const entries: Partial<NetrcEntry>[] = [];
  for (const line of lines.map((line) => line.trim().split(/\s+/))) {
    for (let at = 0; at < line.length; at += 2) {
      const [key, value] = [line[at], line[at + 1]];
      if (key === 'default') return entries.filter(isComplete);
      if (key === 'machine') entries.push({ machine: value });
      if (key === 'login' || key === 'password') Object.assign(entries.at(-1) ?? {}, { [key]: value });
    }
  }
  return entries.filter(isComplete);
}

const isComplete = (entry: Partial<NetrcEntry>): entry is NetrcEntry =>
  Boolean(entry.machine && entry.login && entry.password);

export const withoutLogins = (text: string): string => text.replace(/(?<=:\/\/)[^/\s]+@/g, '');

/** Writes each proxy's login into its address, so that no other entry of the `.netrc` is handed on. */
function withLogins(proxies: string, logins: NetrcEntry[]): string {
  // Go sends no login over plain HTTP, and refuses an address that has one.
  return proxies.replace(/(?<=^|[,|])https:\/\/([^/@,|]+)(?=[/,|]|$)/g, (address, host: string) => {
    const found = logins.find(({ machine }) => machine === host || machine === host.replace(/:\d+$/, ''));
    if (!found) return address;
    return `https://${encodeURIComponent(found.login)}:${encodeURIComponent(found.password)}@${host}`;
  });
}

/** The settings as variables. As in Go, one that is set and not empty outranks the file. */
export function readGoSettings(env: NodeJS.ProcessEnv, home: string): SettingPair[] {
  const file = env.GOENV || join(env.XDG_CONFIG_HOME || join(home, '.config'), 'go/env');
  const saved = readIfAble(file === 'off' ? undefined : file).matchAll(/^(\w+)=(.*)$/gm);
  const settings = new Map(
    [...Array.from(saved, ([, name, value]) => [name, value]), ...Object.entries(env)].filter(
      (setting): setting is SettingPair => GO_VARIABLE.test(setting[0] ?? '') && Boolean(setting[1]),
    ),
  );
  const proxies = settings.get('GOPROXY')?.replace(WITHOUT_SCHEME, 'https://$1');
  if (proxies)
    settings.set('GOPROXY', withLogins(proxies, readNetrc(readIfAble(env.NETRC || join(home, '.netrc')))));
  return [...settings];
}

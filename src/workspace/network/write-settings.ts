// The files and variables by which each tool in the sandbox finds its registry and the forwarder.

import { constants } from 'node:fs';
import { access, cp, mkdir, realpath, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type {
  ClientSettings,
  SettingPair,
  SetupAdditions,
  SetupNetwork,
} from '../../languages/common/client-settings.ts';
import { INSIDE, type Mount } from '../../sandbox/sandbox.ts';
import type { ShownSettings } from './read-access.ts';
import { isKind } from './settings.ts';

// The sandbox shows these already.
const SYSTEM_FILES = /^\/(usr|etc\/ssl\/certs)(\/|$)/;
const BUNDLE = 'trust.pem';

export interface ForwarderOptions {
  port: number;
  /** Whether loopback needs no proxy, so that a server of `setup`'s own can be reached. */
  ownsLoopback: boolean;
  /** All that clients must trust, if the forwarder has a certificate of its own. */
  trusted?: string[];
  caseEnv?: Record<string, string>;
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

function forAllClients({ proxy, trust }: SetupNetwork, ownsLoopback: boolean): SetupAdditions {
  const each = (names: string[], value: string): SettingPair[] => names.map((name) => [name, value]);
  return {
    env: Object.fromEntries([
      ...each(['http_proxy', 'https_proxy', 'HTTP_PROXY', 'HTTPS_PROXY'], proxy),
      ...each(['no_proxy', 'NO_PROXY'], ownsLoopback ? 'localhost,127.0.0.1,::1' : ''),
      ...(trust ? each(['SSL_CERT_FILE', 'CURL_CA_BUNDLE', 'GIT_SSL_CAINFO'], trust.file) : []),
    ]),
    files: trust && { [BUNDLE]: `${trust.certificates.join('\n')}\n` },
  };
}

/** Writes settings that hold no secret into a new folder, and returns what a step needs to use them. */
export async function writeNetworkSettings(
  { clients, withoutSecrets }: ShownSettings,
  { port, ownsLoopback, trusted, caseEnv = {} }: ForwarderOptions,
  folder: string,
): Promise<{ env: Record<string, string>; mounts: Mount[]; wrap(command: string): string }> {
  await mkdir(folder);
  const trust = trusted && { file: join(INSIDE.input, BUNDLE), certificates: trusted };
  const network = { port, proxy: `http://127.0.0.1:${port}`, trust, caseEnv, withoutSecrets };
  let copies = 0;
  const relocate = async (client: ClientSettings, [key, value]: SettingPair): Promise<SettingPair[]> => {
    const [isText, isFiles, isFolders] = (['authority', 'authorityFiles', 'packageFolders'] as const).map(
      (kind) => isKind(kind, { key, value, client }),
    );
    // The one bundle has all of these authorities in it.
    if (trust && (isText || isFiles)) return [];
    if (!isFiles && !isFolders) return [[key, value]];
    const separator = isFolders ? ' ' : /dir$/i.test(key) ? ':' : '\n';
    const paths = await Promise.all(value.split(separator).map((path) => bringFile(path, folder, copies++)));
    return [[key, paths.join(separator)]];
  };
  const additions: SetupAdditions[] = [];
  for (const client of clients) {
    const relocated = async (list: SettingPair[]): Promise<SettingPair[]> =>
      (await Promise.all(list.map((setting) => relocate(client, setting)))).flat();
    const lists = { variables: await relocated(client.variables), saved: await relocated(client.saved) };
    additions.push({ env: Object.fromEntries(lists.variables) }, client.forSetup?.(lists, network) ?? {});
  }
  additions.push(forAllClients(network, ownsLoopback));
  for (const [path, content] of additions.flatMap(({ files = {} }) => Object.entries(files))) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content);
  }
  const mounted = [
    ['.', INSIDE.input] as const,
    ...additions.flatMap(({ mounts = {} }) => Object.entries(mounts)),
  ];
  return {
    env: Object.assign({}, ...additions.map(({ env }) => env)),
    mounts: mounted.map(([path, target]) => ({ source: join(folder, path), target })),
    wrap: (command) => additions.reduce((inner, { wrap }) => wrap?.(inner) ?? inner, command),
  };
}

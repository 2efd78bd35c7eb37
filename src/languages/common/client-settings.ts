import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { unlessFailing } from '../../sandbox/folders.ts';
import type { Login } from '../../sandbox/network/access.ts';

export type SettingPair = [key: string, value: string];

export interface SettingLists {
  variables: SettingPair[];
  /** From the client's files. A later one outranks an earlier. */
  saved: SettingPair[];
}

export type SettingKind =
  /** A credential, or the path of one. */
  | 'secret'
  /** Addresses of registries, with commas or bars between them. */
  | 'registryList'
  /** Certificates to trust, and the paths of such. */
  | 'authority'
  | 'authorityFiles'
  /** Addresses or local folders, with spaces between them. */
  | 'packageFolders';

/**
 * The user's registry, proxy and CA settings for one package client, and nothing else of their configuration.
 * Each address in a setting that is neither a secret nor a proxy is a registry, which `setup` may reach.
 */
export interface ClientSettings extends SettingLists {
  /** Keys whose kind their ending does not tell, as `token`, `password`, `proxy` and `cafile` do. */
  kinds?: Partial<Record<SettingKind, RegExp>>;
  /** Paths for which the client sends a registry's login, wherever on its host they are. */
  files?: RegExp;
  /** Those that are not written in an address, the first that fits first. */
  logins?(registries: RegistryAddress[]): Login[];
  proxies?(): ProxySetting[];
  /** Hosts whose certificates the user does not check. */
  unverifiedHosts?(registries: RegistryAddress[]): string[];
  /** @param shown The settings without secrets and proxies. Its variables are handed on already. */
  forSetup?(shown: SettingLists, network: SetupNetwork): SetupAdditions;
}

export interface RegistryAddress {
  /** As the user gave it, with any login. */
  url: URL;
  /** Where it was written as `name=address`. */
  name?: string;
}

export interface ProxySetting {
  http?: string;
  https?: string;
  /** Hosts that are reached directly. */
  except?: string;
}

/** The forwarder, as the sandbox meets it. */
export interface SetupNetwork {
  port: number;
  /** Its address. A client's own variable for it outranks a proxy in the project's files, which could not be reached. */
  proxy: string;
  /** All that clients must trust, if the forwarder has a certificate of its own. */
  trust?: { file: string; certificates: string[] };
  caseEnv: Record<string, string>;
  /** The text with no login or token in its addresses. */
  withoutSecrets(text: string): string;
}

export interface SetupAdditions {
  env?: Record<string, string>;
  /** By their paths under `INSIDE.input`. */
  files?: Record<string, string | Buffer>;
  /** Other places at which to show folders of those files. */
  mounts?: Record<string, string>;
  wrap?(command: string): string;
}

/** The clients pass over a file that they cannot read, too. */
export const readIfAble = (file: string | undefined): string =>
  (file && unlessFailing(() => readFileSync(file, 'utf8'))) ?? '';

export const readNamedFile = (path: string | undefined): string =>
  readIfAble(path?.replace(/^~(?=\/)/, homedir()));

export const variablesNamed = (env: NodeJS.ProcessEnv, names: RegExp): SettingPair[] =>
  (Object.entries(env) as SettingPair[]).filter(([name]) => names.test(name));

/** For a client that takes each of its file's `keys` from a variable too. In `inForce`, a variable outranks the file. */
export function withVariables(
  inFiles: SettingPair[],
  env: NodeJS.ProcessEnv,
  prefix: RegExp,
  keys: RegExp,
): SettingLists & { inForce: Map<string, string> } {
  const keyOf = (name: string): string => {
    const key = name.replace(prefix, '');
    return key.startsWith('//') ? key : key.toLowerCase().replace(/(?!^)_/g, '-');
  };
  const saved = inFiles.filter(([key]) => keys.test(key));
  const variables = variablesNamed(env, prefix).filter(([name]) => keys.test(keyOf(name)));
  const given = variables.map(([name, value]): SettingPair => [keyOf(name), value]);
  return { saved, variables, inForce: new Map([...saved, ...given]) };
}

export const clientCertificate = (cert = '', key = ''): Login['tls'] =>
  cert && key ? { cert, key } : undefined;

/** Ties a credential to the address that it is for. With either missing, there is no login. */
export function loginAt(
  address: string | URL,
  { authorization, tls }: { authorization?: string; tls?: Login['tls'] },
  files?: RegExp,
): Login[] {
  const url = URL.parse(String(address));
  if (!url?.protocol.startsWith('http') || !(authorization || tls)) return [];
  return [
    { url: new URL(url.pathname, url.origin), files, headers: authorization ? { authorization } : {}, tls },
  ];
}

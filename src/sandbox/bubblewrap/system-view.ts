import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { isWithin } from '../folders.ts';
import { accountFiles, HOSTNAME, SANDBOX_UID } from '../launcher.ts';
import { findMavenSettings } from '../toolchains.ts';
import { findLibcSymbols } from './libc-symbols.ts';
import { copyIfSmall, makeMountPoint } from './own-etc.ts';

const SYSTEM_ROOTS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32'];

// A list of what to show, not of what to hide: /etc holds keys, and registry and proxy settings.
const SHOWN_IN_ETC =
  /^(alternatives|ld\.so\.(cache|conf|conf\.d)|os-release|debian_version|mime\.types|protocols|services|locale\.alias|fonts|perl|python3[.\d]*|java-.*)$/;
const SHOWN_BELOW_ETC = ['ssl/certs', 'ssl/openssl.cnf', 'maven/m2.conf', 'maven/logging'];

// Where package managers keep logins inside their own installation, and where people export keys for an environment.
const SETTINGS_IN_A_PREFIX = [
  ...['npmrc', '.npmrc', 'etc/npmrc', 'etc/yarnrc', 'lib/node_modules/npm/npmrc'],
  ...['pip.conf', 'etc/pip.conf', 'uv.toml', '.env'],
  // A virtual environment's `bin` may be shown by itself.
  ...['bin/activate', 'bin/postactivate', 'activate', 'postactivate'],
  ...['condarc', '.condarc', '.mambarc', 'pkgs/urls.txt', 'conf/settings-security.xml'],
];
const FOLDERS_IN_A_PREFIX = ['conda-meta', 'condarc.d', 'etc/conda'];
const LOGIN_IN_ADDRESS = /(?<=:\/\/)[^/\s]+@/g;

export const SYNTHETIC_ETC = {
  ...accountFiles(SANDBOX_UID, SANDBOX_UID),
  hosts: `127.0.0.1 localhost ${HOSTNAME}\n::1 localhost\n`,
  'nsswitch.conf': 'passwd: files\ngroup: files\nhosts: files dns\n',
};

/** One part of the read-only system that every command sees. */
export type SystemPart =
  | { kind: 'show'; source: string; target: string }
  | { kind: 'link'; to: string; target: string }
  | { kind: 'hide'; target: string };

const show = (path: string): SystemPart => ({ kind: 'show', source: path, target: path });

export function systemRoots(): SystemPart[] {
  return SYSTEM_ROOTS.filter((path) => existsSync(path)).map((path) =>
    lstatSync(path).isSymbolicLink() ? { kind: 'link', to: readlinkSync(path), target: path } : show(path),
  );
}

/** Each mount slows every command down, so /etc is one folder of copies, with mounts for what is large. */
function etcParts(folder: string, toolchainRoots: string[]): SystemPart[] {
  const etc = join(folder, 'etc');
  mkdirSync(etc);
  for (const [name, text] of Object.entries(SYNTHETIC_ETC)) writeFileSync(join(etc, name), text);
  // For a command with the host's network to mount on. Empty, it means the same as none.
  writeFileSync(join(etc, 'resolv.conf'), '');
  const mounted = [...readdirSync('/etc').filter((name) => SHOWN_IN_ETC.test(name)), ...SHOWN_BELOW_ETC]
    .map((name) => join('/etc', name))
    .filter((path) => existsSync(path) && !copyIfSmall(path, join(folder, path)));
  for (const path of [...mounted, ...toolchainRoots.filter((root) => isWithin('/etc', root))])
    makeMountPoint(path, join(folder, path));
  return [{ kind: 'show', source: etc, target: '/etc' }, ...mounted.map(show)];
}

/**
 * @param folder A new folder for the files that stand in for the host's.
 * @param secret Host folders to keep out of sight even if they lie in the system or in a toolchain.
 */
export function buildSystemView(folder: string, toolchainRoots: string[], secret: string[]): SystemPart[] {
  mkdirSync(folder);
  const standIn = (target: string, name: string, text: string, mode?: number): SystemPart => {
    writeFileSync(join(folder, name), text, { mode });
    return { kind: 'show', source: join(folder, name), target };
  };
  const prefixes = ['/usr', '/usr/local', ...toolchainRoots];
  const inPrefixes = (names: string[]): string[] =>
    prefixes.flatMap((prefix) => names.map((name) => join(prefix, name))).filter((path) => existsSync(path));
  const hidden = [
    ...new Set([...secret, ...inPrefixes(FOLDERS_IN_A_PREFIX), '/usr/src', '/usr/local/src']),
  ].filter(
    (path) => existsSync(path) && !prefixes.includes(path) && prefixes.some((root) => isWithin(root, path)),
  );
  const isHidden = (path: string): boolean => hidden.some((root) => root !== path && isWithin(root, path));

  const parts: SystemPart[] = [
    ...systemRoots(),
    ...etcParts(folder, toolchainRoots),
    ...toolchainRoots.map(show),
    ...hidden.filter((path) => !isHidden(path)).map((target): SystemPart => ({ kind: 'hide', target })),
  ];
  // A link shows nothing unless its target is shown, and cannot be mounted on otherwise.
  const shownFiles = (names: string[]): string[] =>
    inPrefixes(names).filter(
      (path) =>
        statSync(path).isFile() &&
        !isHidden(path) &&
        prefixes.some((root) => existsSync(root) && isWithin(realpathSync(root), realpathSync(path))),
    );
  for (const path of shownFiles(SETTINGS_IN_A_PREFIX)) parts.push(standIn(path, 'empty', ''));
  // Go needs the rest of this file.
  for (const [index, path] of shownFiles(['go.env', 'go/go.env']).entries()) {
    const text = readFileSync(path, 'utf8');
    const bare = text.replace(LOGIN_IN_ADDRESS, '');
    if (bare !== text) parts.push(standIn(path, `go-${index}`, bare));
  }
  // Unreadable, since an empty file would crash the sanitizer.
  for (const [index, path] of findLibcSymbols().entries())
    parts.push(standIn(path, `closed-${index}`, '', 0));
  const maven = findMavenSettings(process.env.PATH ?? '');
  // Maven refuses an empty file.
  if (maven && prefixes.some((root) => isWithin(root, maven)) && !isHidden(maven))
    parts.push(standIn(maven, 'maven', '<settings/>'));
  // A mount covers all that is below it, so parents go first.
  return parts.sort((a, b) => a.target.length - b.target.length);
}

/** What name lookup needs, for a command that shares the host's network. */
export function networkParts(): SystemPart[] {
  return ['/etc/resolv.conf', '/etc/hosts'].filter((path) => existsSync(path)).map(show);
}

export function partArguments(parts: SystemPart[], reach: (source: string) => string): string[] {
  const mounts = parts.flatMap((part) => {
    if (part.kind === 'show') return ['--ro-bind', reach(part.source), part.target];
    return part.kind === 'link' ? ['--symlink', part.to, part.target] : ['--tmpfs', part.target];
  });
  return [...mounts, ...parts.flatMap((part) => (part.kind === 'hide' ? ['--remount-ro', part.target] : []))];
}

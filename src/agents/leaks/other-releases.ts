import { basename, dirname, join } from 'node:path';
import { hasSign, PACKAGE_SIGNS } from '../../languages/registries.ts';
import { textAt } from './fix-lines.ts';
import { factsIn, type PackageIdentity, plainName } from './identity.ts';
import { isArchive, isOwnVersion } from './web-lookups.ts';

/** A file or folder, by its path in the sandbox and on the host. */
export interface SandboxPath {
  path: string;
  hostPath: string;
}

/** As most package clients name what they unpack or keep. */
const VERSIONED = /^(.+?)[-_@]v?(\d+(?:\.\d+)+(?:\.?(?:a|b|rc|dev|post)\d+)*)(.*)$/;
const VERSION_SUFFIX = /^[-+][\w.+-]+$/;
const DEBIAN_PREFIXES = ['lib', ...PACKAGE_SIGNS.flatMap(({ debianPrefix }) => debianPrefix ?? [])];
const DEBIAN_DOCS = new RegExp(
  String.raw`^/usr/share/doc/(?:${DEBIAN_PREFIXES.join('|')})?(.+?)[\d.-]*(?:-dev)?$`,
);

/** Go writes a capital as `!x`. */
const endsInName = (path: string, { names }: PackageIdentity): boolean =>
  names.some((name) => `/${plainName(path.replaceAll('!', ''))}`.endsWith(`/${name}`));

/** If another release of the package is at this place, the places that make it up. */
export function releaseAt(place: SandboxPath, identity: PackageIdentity): SandboxPath[] {
  const { path, hostPath } = place;
  const read = (file: string): string => textAt(join(hostPath, file));
  const [, folder = '', unversioned = ''] = /^(.*?)\/((?:@[^/]+\/)?[^/]+)$/.exec(path) ?? [];
  const holdsPackages = /\/(_vendor|vendored)$/.test(folder) || hasSign('unversionedFolders', folder);
  if (holdsPackages && identity.names.includes(plainName(unversioned))) {
    const version = factsIn(read).find((facts) => facts.version)?.version;
    return version && isOwnVersion(version, identity) ? [] : [place];
  }
  // Debian's changelog of a library tells of its fixes.
  const documented = DEBIAN_DOCS.exec(path)?.[1];
  if (documented && identity.names.includes(plainName(documented))) return [place];
  const kept = PACKAGE_SIGNS.map(({ releasePath }) => releasePath?.exec(path)).find(Boolean);
  if (kept?.[1] && kept[2])
    return endsInName(kept[1], identity) && !isOwnVersion(kept[2], identity) ? [place] : [];

  const [, name, version = '', rest = ''] = VERSIONED.exec(basename(path)) ?? [];
  if (!name || !endsInName(join(dirname(path), name), identity) || isOwnVersion(version, identity)) return [];
  if (rest && !isArchive(rest) && !VERSION_SUFFIX.test(rest)) return [];
  if (path.startsWith('/usr/') && rest === '') return [];
  const modules = PACKAGE_SIGNS.flatMap(({ filesOf }) => filesOf?.(path, read) ?? []);
  return [
    place,
    ...modules.map((module) => ({ path: join(path, '..', module), hostPath: join(hostPath, '..', module) })),
  ];
}

import { basename, dirname, join } from 'node:path';
import { textAt } from './fix-lines.ts';
import { type Identity, plainName } from './identity.ts';
import { isOwnVersion } from './web-lookups.ts';

/** A file or folder, by its path in the sandbox and on the host. */
export interface Place {
  path: string;
  hostPath: string;
}

/** As pip, Cargo, Go, Maven and Yarn name what they unpack or keep. */
const VERSIONED = /^(.+?)(?:-npm)?[-_@]v?(\d+(?:\.\d+)+(?:\.?(?:a|b|rc|dev|post)\d+)*)(.*)$/;
const KEPT_AS = /(^|\.(dist-info|egg-info|egg|whl|tgz|tar\.\w+|zip|crate|jar))$/;
const GO_PSEUDO_VERSION = /^[-+][\w.+-]+$/;

/** Go writes a capital as `!x`. */
const endsInName = (path: string, { names }: Identity): boolean =>
  names.some((name) => `/${plainName(path.replaceAll('!', ''))}`.endsWith(`/${name}`));

/** The modules that a Python distribution says are its own. A namespace's folder is shared, and stays. */
function pythonModules(infoFolder: string): string[] {
  const files = textAt(join(infoFolder, 'RECORD'))
    .split('\n')
    .flatMap((line) => /^(\w[\w./-]*\.(?:py|so)),/.exec(line)?.[1] ?? []);
  const packages = files.filter((file) => basename(file) === '__init__.py').map((file) => dirname(file));
  const listed = textAt(join(infoFolder, 'top_level.txt')).match(/^\w+(?=\r?$)/gm) ?? [];
  return files.length > 0 ? [...packages, ...files] : listed.flatMap((name) => [name, `${name}.py`]);
}

/** If another release of the package is at this place, the places that make it up. */
export function releaseAt(place: Place, identity: Identity): Place[] {
  const { path, hostPath } = place;
  const unversioned = /\/(?:node_modules|share\/nodejs|_vendor|vendored)\/((?:@[^/]+\/)?[^/]+)$/.exec(
    path,
  )?.[1];
  if (unversioned && identity.names.includes(plainName(unversioned))) {
    const version = /"version"\s*:\s*"([^"]+)"/.exec(textAt(join(hostPath, 'package.json')))?.[1];
    return version && isOwnVersion(version, identity) ? [] : [place];
  }
  // Debian's changelog of a library tells of its fixes.
  const documented = /^\/usr\/share\/doc\/(?:lib|python3-|node-)?(.+?)[\d.-]*(?:-dev)?$/.exec(path)?.[1];
  if (documented && identity.names.includes(plainName(documented))) return [place];
  const downloaded = /^(.*)\/@v\/(v.+)\.zip$/.exec(path);
  if (downloaded?.[1] && downloaded[2])
    return endsInName(downloaded[1], identity) && !isOwnVersion(downloaded[2], identity) ? [place] : [];

  const [, name, version = '', rest = ''] = VERSIONED.exec(basename(path)) ?? [];
  if (!name || !endsInName(join(dirname(path), name), identity) || isOwnVersion(version, identity)) return [];
  if (!KEPT_AS.test(rest) && !GO_PSEUDO_VERSION.test(rest)) return [];
  if (path.startsWith('/usr/') && rest === '') return [];
  const modules = rest.endsWith('-info') ? pythonModules(hostPath) : [];
  return [
    place,
    ...modules.map((module) => ({ path: join(path, '..', module), hostPath: join(hostPath, '..', module) })),
  ];
}

import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import { PackageURL } from 'packageurl-js';
import type { Source } from '../../case/case.ts';
import { escapeScope } from '../../case/origins.ts';
import { REGISTRIES } from '../../languages/registries.ts';
import { isWithin } from '../../sandbox/folders.ts';
import { InputError } from '../../verdict/input-error.ts';
import type { Fetching } from '../cache.ts';
import { fetchFromDebian } from './debian.ts';
import { fetchFromGit } from './git.ts';
import { fetchRelease } from './release.ts';
import { repositoryRoot } from './run-git.ts';

/**
 * A source. One from git may be one folder of its revision, which the user called `revName`. `fetched` is an earlier
 * copy, which stands for it.
 */
export type Origin = Source & { subfolder?: string; revName?: string; fetched?: Fetched };

export interface Fetched {
  folder: string;
  /** The same origin, in a form that will mean the same tree later. */
  pinned: Origin;
  /** Where these files live in the user's own checkout, if they do. */
  checkout?: string;
}

interface PackageType {
  fetch(name: string, version: string, fetching: Fetching, qualifiers: URLSearchParams): Promise<string>;
  qualifiers?: string[];
}

const PACKAGE_TYPES = new Map<string, PackageType>([
  ...REGISTRIES.flatMap(({ releases, readSettings }): [string, PackageType][] =>
    releases ? [[releases.type, { fetch: fetchRelease.bind(null, releases, readSettings) }]] : [],
  ),
  ['deb', { fetch: fetchFromDebian, qualifiers: ['before', 'through', 'sha256'] }],
]);

/** The parts as they were written. `fromString` would lower the case, and `JSONStream` is not `jsonstream`. */
function parsePackageUrl(url: string): ReturnType<typeof PackageURL.parseString> {
  try {
    return PackageURL.parseString(escapeScope(url));
  } catch (error) {
    const [example] = PACKAGE_TYPES.keys();
    throw new InputError(
      `${url} is not a package URL (${(error as Error).message}). Write it like pkg:${example}/name@1.2.3.`,
    );
  }
}

function fetchPackage(url: string, fetching: Fetching): Promise<string> {
  const [type = '', namespace, name = '', version, , subpath] = parsePackageUrl(url);
  const registry = PACKAGE_TYPES.get(type.toLowerCase());
  if (!registry) {
    const types = [...PACKAGE_TYPES.keys()].join(', ');
    throw new InputError(
      `${url}: only these types can be fetched: ${types}. Unpack this one and name its folder.`,
    );
  }
  // Read here, since the library drops empty and repeated ones, and takes a plus for a space.
  const qualifiers = new URLSearchParams(/\?[^#]*/.exec(url)?.[0].replaceAll('+', '%2B'));
  const allowed = registry.qualifiers ?? [];
  // To pass over these would verify other files than the ones that were named.
  if (subpath || [...qualifiers.keys()].some((key) => !allowed.includes(key))) {
    const but = allowed.length > 0 ? `, but for ${allowed.map((key) => `?${key}=`).join(' or ')}` : '';
    throw new InputError(`${url}: leave out the part that starts with ? or #${but}.`);
  }
  if (!version) throw new InputError(`${url} has no version. Write it like ${url.split('?')[0]}@1.2.3.`);
  return registry.fetch(namespace ? `${namespace}/${name}` : name, version, fetching, qualifiers);
}

export async function fetchSource(origin: Origin, fetching: Fetching): Promise<Fetched> {
  if (origin.fetched) return origin.fetched;
  if (origin.kind === 'folder')
    return { folder: origin.path, pinned: origin, checkout: realpathSync(origin.path) };
  if (origin.kind === 'package') return { folder: await fetchPackage(origin.url, fetching), pinned: origin };

  const { folder, commit } = await fetchFromGit(origin, fetching);
  const subfolder = origin.subfolder ?? '';
  const tree = join(folder, subfolder);
  if (!existsSync(tree) || !isWithin(folder, realpathSync(tree))) {
    throw new InputError(`Revision \`${origin.revName ?? origin.rev}\` has no folder ${subfolder}.`);
  }
  const root = isAbsolute(origin.repository) ? await repositoryRoot(origin.repository) : undefined;
  return { folder: tree, pinned: { ...origin, rev: commit }, checkout: root && join(root, subfolder) };
}

/** The case's source as it stood at another revision: of its own repository if it has one, else of the one `here`. */
export async function atRevision(
  source: Source,
  rev: string,
  here: string,
): Promise<Origin & { kind: 'git' }> {
  if (source.kind === 'git') return { ...source, rev };
  const own = source.kind === 'folder' ? await repositoryRoot(source.path) : undefined;
  if (own && source.kind === 'folder') {
    return { kind: 'git', repository: own, rev, subfolder: relative(own, realpathSync(source.path)) };
  }
  const repository = await repositoryRoot(here);
  if (!repository)
    throw new InputError(
      '--base and --head need a git repository, and neither the source nor this folder is in one.',
    );
  return { kind: 'git', repository, rev };
}

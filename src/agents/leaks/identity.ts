import { basename, join } from 'node:path';
import { compact, uniq } from 'es-toolkit/array';
import type { PackageFacts } from '../../languages/common/package-signs.ts';
import { PACKAGE_SIGNS } from '../../languages/registries.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { textAt } from './fix-lines.ts';

/** What the package under repair is called elsewhere. */
export interface PackageIdentity {
  /** As `plainName` spells them. */
  names: string[];
  /** The base's own. */
  versions: string[];
  /** Each as `owner/name`, in lower case. */
  repositories: string[];
  readme: string;
}

/** Registries take `-`, `_` and `.` for one another, and ignore case. */
export const plainName = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '-');

const MANIFESTS = PACKAGE_SIGNS.flatMap(({ manifests = {} }) => Object.entries(manifests));

/** What each manifest says of its package. `read` gives the empty text for one that is not there. */
export const factsIn = (read: (file: string) => string): PackageFacts[] =>
  MANIFESTS.map(([file, factsOf]) => factsOf(read(file)));

function repositoryIn(text: string): string | undefined {
  const found =
    /[\w-]\.[a-z]{2,}(?::\d+)?[/:]([\w.-]+\/[\w.-]+)/i.exec(text) ??
    /^(?:\w+:)?([\w.-]+\/[\w.-]+)$/.exec(text);
  return found?.[1]?.replace(/\.git$/, '').toLowerCase();
}

function packageIn(url: string | undefined): { name?: string; version?: string } {
  const [, type, path = '', version] = /^pkg:(\w+)\/(.+)@([^@?]+)/.exec(url ?? '') ?? [];
  return { name: type === 'deb' ? basename(path) : path.replace('%40', '@'), version };
}

export function identityOf({ source, origin, case: theCase }: Workspace): PackageIdentity {
  const read = (path: string): string => (source.files.has(path) ? textAt(join(source.folder, path)) : '');
  const own = packageIn(origin.kind === 'package' ? origin.url : undefined);
  const facts = uniq(['.', theCase.workdir]).flatMap((folder) => factsIn((file) => read(join(folder, file))));
  const remote = origin.kind === 'git' && !origin.repository.startsWith('/') ? origin.repository : undefined;
  const names = [own.name, packageIn(theCase.reference).name, ...facts.map(({ name }) => name)];
  const versions = [own.version, ...facts.map(({ version }) => version)];
  const homes = [remote, ...facts.map(({ home }) => home)];
  const present = (values: (string | undefined)[]): string[] => uniq(compact(values));
  const repositories = present(homes.map((home) => home && repositoryIn(home.slice(0, 1000))));
  // A C project has no manifest, and goes by its repository's name.
  const called = present(names).length > 0 ? names : repositories.map((path) => basename(path));
  return {
    names: present(called.map((name) => name && plainName(name))),
    versions: present(versions.map((version) => version?.replace(/^v/, ''))),
    repositories,
    readme: [...source.files]
      .filter((path) => /^readme[^/]*$/i.test(path))
      .map(read)
      .join('\n'),
  };
}

import { basename, join } from 'node:path';
import type { Workspace } from '../../workspace/workspace.ts';
import { textAt } from './fix-lines.ts';

/** What the package under repair is called elsewhere. */
export interface Identity {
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

const TOML = /^\[(?:project|package|tool\.poetry)\]\s*$((?:\n(?!\[).*)*)/m;
const tomlKey = (key: string) => (text: string) =>
  new RegExp(`^${key}\\s*=\\s*["']([^"']+)`, 'm').exec(TOML.exec(text.replaceAll('\r', ''))?.[1] ?? '')?.[1];
const first = (pattern: RegExp) => (text: string) => pattern.exec(text)?.[1];
const pomKey = (key: string) => (text: string) =>
  first(new RegExp(`<${key}>([^<$]+)<`))(
    text.replace(/<parent>.*?<\/parent>/s, '').split(/<(?:dependencies|build)>/)[0] ?? '',
  );
const jsonKey = (key: string) => (text: string) => {
  try {
    const value: unknown = JSON.parse(text)[key];
    return typeof value === 'string' ? value : JSON.stringify(value);
  } catch {
    return undefined;
  }
};

type Reader = (text: string) => string | undefined;
const HOME = first(/^\W*(?:project-url: )?(?:home-?page|repository|source(?: code)?|url)\b(.*git.*)/im);
const MANIFESTS: Record<string, [name: Reader, version: Reader, home: Reader]> = {
  'package.json': [jsonKey('name'), jsonKey('version'), jsonKey('repository')],
  'PKG-INFO': [first(/^Name: (\S+)/m), first(/^Version: (\S+)/m), HOME],
  'pyproject.toml': [tomlKey('name'), tomlKey('version'), HOME],
  'setup.py': [first(/\bname\s*=\s*["']([\w.-]+)["']/), first(/\bversion\s*=\s*["'](\d[^"']*)/), HOME],
  'setup.cfg': [first(/^name\s*=\s*(\S+)/m), first(/^version\s*=\s*(\d\S*)/m), HOME],
  'Cargo.toml': [tomlKey('name'), tomlKey('version'), HOME],
  'go.mod': [first(/^module\s+(\S+)/m), () => undefined, first(/^module\s+(\S+)/m)],
  'pom.xml': [pomKey('artifactId'), pomKey('version'), first(/<scm>(.*?)<\/scm>/s)],
};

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

export function identityOf({ source, origin, case: subject }: Workspace): Identity {
  const own = packageIn(origin.kind === 'package' ? origin.url : undefined);
  const names = [own.name, packageIn(subject.reference).name];
  const versions = [own.version];
  const homes = [origin.kind === 'git' && !origin.repository.startsWith('/') ? origin.repository : undefined];
  for (const folder of new Set(['.', subject.workdir]))
    for (const [file, [name, version, home]] of Object.entries(MANIFESTS)) {
      if (!source.files.has(join(folder, file))) continue;
      const text = textAt(join(source.folder, folder, file));
      names.push(name(text));
      versions.push(version(text));
      homes.push(home(text));
    }
  const present = (values: (string | undefined)[]): string[] => [...new Set(values.flatMap((v) => v || []))];
  const repositories = present(homes.map((home) => home && repositoryIn(home.slice(0, 1000))));
  // A C project has no manifest, and goes by its repository's name.
  const called = present(names).length > 0 ? names : repositories.map((path) => basename(path));
  return {
    names: present(called.map((name) => name && plainName(name))),
    versions: present(versions.map((version) => version?.replace(/^v/, ''))),
    repositories,
    readme: [...source.files]
      .filter((path) => /^readme[^/]*$/i.test(path))
      .map((path) => textAt(join(source.folder, path)))
      .join('\n'),
  };
}

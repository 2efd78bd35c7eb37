import { basename } from 'node:path';
import { parseToml } from '../../languages/common/toml.ts';
import { manifestAt } from '../../languages/files.ts';

type Entry = [name: string, version: string];
type Table = Record<string, unknown>;

const DEEPEST = 8;
const ORIGIN_KEYS = ['version', 'git', 'rev', 'tag', 'branch', 'path', 'url', 'package', 'workspace'];

const isTable = (value: unknown): value is Table =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const matches = (text: string, pattern: RegExp): Entry[] =>
  Array.from(text.matchAll(pattern), ([, name = '', version = '']) => [name, version.trim()]);

/** `name>=1.0`, as Python writes it. */
const requirement = (line: string): Entry[] => matches(line.trim(), /^([A-Za-z][\w.-]*)(.*?)\\?$/g);

/** Lists of requirements, and tables from a name to a version or an origin, at any depth. */
function entriesOf(value: unknown, depth = 0): Entry[] {
  if (depth > DEEPEST) return [];
  if (typeof value === 'string') return requirement(value);
  if (Array.isArray(value)) return value.flatMap((item) => entriesOf(item, depth + 1));
  return Object.entries(isTable(value) ? value : {}).flatMap(([key, item]): Entry[] => {
    const name = key.replace(/.*node_modules\//, '');
    if (typeof item === 'string') return [[name, item]];
    const origin = isTable(item)
      ? ORIGIN_KEYS.flatMap((each) => (/^(string|boolean)$/.test(typeof item[each]) ? [item[each]] : []))
      : [];
    return origin.length > 0 ? [[name, origin.join(' ')]] : entriesOf(item, depth + 1);
  });
}

function lockedInToml(text: string): Entry[] {
  const locked = parseToml(text)?.package;
  return (Array.isArray(locked) ? locked : [])
    .filter(isTable)
    .map(({ name, version }) => [String(name), String(version)]);
}

function entriesIn(path: string, text: string): Entry[] {
  const listed = manifestAt(path)?.dependencies?.(text);
  const lines = Array.isArray(listed) ? listed.filter((item) => typeof item === 'string').join('\n') : '';
  switch (basename(path)) {
    case 'go.mod':
      return matches(lines, /^(?:require |replace )?(\S+) (.*)$/gm);
    case 'pom.xml':
      return matches(lines, /^([\w.-]*:[\w.-]+):([^:\n]*)/gm);
    case 'setup.py':
      return matches(lines, /["']([A-Za-z][\w.-]*)([^"'\n]*)["'](?!:)/g);
    case 'setup.cfg':
      return lines
        .replace(/^\w+_requires?\s*=/gm, '')
        .split('\n')
        .flatMap(requirement);
    case 'Cargo.lock':
    case 'uv.lock':
    case 'poetry.lock':
      return lockedInToml(text);
    case 'yarn.lock':
      return matches(text, /^"?(@?[^@\s"]+)@.*\r?\n {2}version:? "?([^"\s]+)/gm);
    case 'pnpm-lock.yaml':
      return matches(text, /^ {2}['/]?(@?[^@\s']+)@(\d[\w.+-]*)/gm);
    default:
      return typeof listed === 'string' ? [] : entriesOf(listed);
  }
}

export const isLockFile = (path: string): boolean =>
  /[.-]lock(\.\w+)?$|shrinkwrap\.json$|go\.sum$/.test(path);

/** The packages that a manifest or a lock file names, each with all the versions that it asks for. */
export function packagesIn(path: string, text: string): Map<string, string> {
  const versions = new Map<string, Set<string>>();
  for (const [name, version] of entriesIn(path, text))
    versions.set(name, (versions.get(name) ?? new Set<string>()).add(version));
  return new Map([...versions].map(([name, all]) => [name, [...all].sort().join(', ')]));
}

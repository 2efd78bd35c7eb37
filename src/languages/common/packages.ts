// Reads the packages that a manifest or a lockfile names.

import { isPlainObject } from 'es-toolkit/predicate';
import { parseToml } from './toml.ts';

export type ListedPackage = [name: string, version: string];

/** @param listed What `Manifest.dependencies` gives for the text. */
export type PackageReader = (text: string, listed: unknown) => ListedPackage[];

const DEEPEST = 8;
const ORIGIN_KEYS = ['version', 'git', 'rev', 'tag', 'branch', 'path', 'url', 'package', 'workspace'];

/** The pattern's two groups are a name and a version. */
export const packagesMatching = (text: unknown, pattern: RegExp): ListedPackage[] =>
  Array.from([text].flat().join('\n').matchAll(pattern), ([, name = '', version = '']) => [
    name,
    version.trim(),
  ]);

/** Lists of requirements such as `name>=1.0`, and tables from a name to a version or an origin, at any depth. */
export function listedPackages(value: unknown, depth = 0): ListedPackage[] {
  if (depth > DEEPEST) return [];
  if (typeof value === 'string') return packagesMatching(value.trim(), /^([A-Za-z][\w.-]*)(.*?)\\?$/g);
  if (Array.isArray(value)) return value.flatMap((item) => listedPackages(item, depth + 1));
  return Object.entries(isPlainObject(value) ? value : {}).flatMap(([name, item]): ListedPackage[] => {
    if (typeof item === 'string') return [[name, item]];
    const origin = ORIGIN_KEYS.map((key) => item?.[key]).filter((each) =>
      /^(string|boolean)$/.test(typeof each),
    );
    return origin.length > 0 ? [[name, origin.join(' ')]] : listedPackages(item, depth + 1);
  });
}

export function lockedInToml(text: string): ListedPackage[] {
  const locked = parseToml(text)?.package;
  return (Array.isArray(locked) ? locked : [])
    .filter(isPlainObject)
    .map(({ name, version }) => [String(name), String(version)]);
}

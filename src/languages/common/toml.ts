import { isDeepStrictEqual } from 'node:util';
import { parse, stringify } from 'smol-toml';
import { unlessFailing } from '../../sandbox/folders.ts';
import type { Manifest } from './protection.ts';

type TomlTable = Record<string, unknown>;

const isTable = (value: unknown): value is TomlTable => typeof value === 'object' && value !== null;

export const parseToml = (text: string): TomlTable | undefined => unlessFailing(() => parse(text));

export const valueAt = (table: unknown, path: string[]): unknown =>
  path.reduce((value, key) => (isTable(value) ? value[key] : undefined), table);

function withValue(table: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  const { [key]: old, ...others } = isTable(table) ? table : ({} as TomlTable);
  const replacement = withValue(old, rest, value);
  return replacement === undefined ? others : { ...others, [key]: replacement };
}

/** The patched text with the base's values at these paths, or the very same text if none changed. */
function restoreTables(baseText: string, patchedText: string, paths: string[][]): string {
  const [base, patched] = [parseToml(baseText), parseToml(patchedText)];
  // What we cannot read might still be read by the runner.
  if (!base || !patched) return baseText;
  const changed = paths.filter((path) => !isDeepStrictEqual(valueAt(base, path), valueAt(patched, path)));
  if (changed.length === 0) return patchedText;
  return stringify(
    changed.reduce<unknown>((table, path) => withValue(table, path, valueAt(base, path)), patched),
  );
}

/** Each list holds paths of keys. */
export const tomlManifest = (glob: string, runnerKeys: string[][], dependencyKeys: string[][]): Manifest => ({
  files: [glob],
  restoreRunnerKeys: (base, patched) => restoreTables(base, patched, runnerKeys),
  dependencies: (text) => dependencyKeys.map((path) => valueAt(parseToml(text), path) ?? []),
});

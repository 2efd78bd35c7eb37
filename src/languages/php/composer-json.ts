import { isDeepStrictEqual } from 'node:util';
import { isPlainObject } from 'es-toolkit/predicate';
import { unlessFailing } from '../../sandbox/folders.ts';
import type { ListedPackage, PackageReader } from '../common/packages.ts';
import type { Manifest, RunnerContext } from '../common/protection.ts';

type ComposerFields = Record<string, unknown>;

const RUNNER_KEYS = ['autoload-dev', 'scripts-aliases'];
/** With other folders, the runner would go on using the base's autoloader. */
const FOLDER_KEYS = ['vendor-dir', 'bin-dir'];
const DEPENDENCY_KEYS = ['require', 'require-dev', 'replace', 'provide', 'repositories'];

export const tableOf = (value: unknown): ComposerFields => (isPlainObject(value) ? value : {});

export const parseComposer = (text: string): ComposerFields | undefined =>
  unlessFailing(() => tableOf(JSON.parse(text.trim() || '{}')));

/** Without PHP itself and its extensions, which Composer does not install. */
const packagesOf = (table: unknown): ListedPackage[] =>
  Object.entries(tableOf(table)).flatMap(([name, version]): ListedPackage[] =>
    name.includes('/') && typeof version === 'string' ? [[name, version]] : [],
  );

export function requiredIn(text: string): ListedPackage[] {
  const fields = parseComposer(text);
  return [...packagesOf(fields?.require), ...packagesOf(fields?.['require-dev'])];
}

function lockEntries(text: string): ComposerFields[] {
  const lock = parseComposer(text);
  return [lock?.packages, lock?.['packages-dev']].flat().filter(isPlainObject);
}

export const lockedIn = (text: string): ListedPackage[] =>
  lockEntries(text).flatMap(({ name, version }) =>
    typeof name === 'string' ? packagesOf({ [name]: version }) : [],
  );

/** `patched` itself, if it agrees with `base` on these keys. */
function withKeysOf(base: unknown, patched: unknown, keys: string[]): unknown {
  const [from, to] = [tableOf(base), tableOf(patched)];
  const changed = keys.filter((key) => !isDeepStrictEqual(from[key], to[key]));
  if (changed.length === 0) return patched;
  return { ...to, ...Object.fromEntries(changed.map((key) => [key, from[key]])) };
}

function restoreRunnerKeys(baseText: string, patchedText: string, { buildCommands }: RunnerContext): string {
  const [base, patched] = [parseComposer(baseText), parseComposer(patchedText)];
  // A new package has no settings to restore.
  if (!base || !patched || baseText === '') return patchedText;
  // Composer runs scripts by the names of its own events too, so a new one may run with no command naming it.
  const building = new Set(buildCommands.flatMap((command) => command.split(/[\s'";&|]+/)));
  const scripts = Object.keys({ ...tableOf(base.scripts), ...tableOf(patched.scripts) });
  const testing = scripts.filter((name) => !building.has(name));
  const restored = JSON.stringify(
    {
      ...tableOf(withKeysOf(base, patched, RUNNER_KEYS)),
      scripts: withKeysOf(base.scripts, patched.scripts, testing),
      config: withKeysOf(base.config, patched.config, FOLDER_KEYS),
    },
    null,
    4,
  );
  const isSame = isDeepStrictEqual(JSON.parse(restored), JSON.parse(JSON.stringify(patched)));
  return isSame ? patchedText : `${restored}\n`;
}

export const composerJson: Manifest = {
  files: ['**/composer.json'],
  restoreRunnerKeys,
  dependencies(text) {
    const fields = parseComposer(text);
    return DEPENDENCY_KEYS.map((key) =>
      key.startsWith('require') ? Object.fromEntries(packagesOf(fields?.[key])) : (fields?.[key] ?? {}),
    );
  },
};

export const composerLock: Manifest = {
  files: ['**/composer.lock'],
  // Its hash changes with most edits to `composer.json`.
  dependencies: (text) =>
    lockEntries(text).map(({ name, version, source, dist }) => [name, version, source, dist]),
};

export const packageReaders: Record<string, PackageReader> = {
  'composer.json': requiredIn,
  'composer.lock': lockedIn,
};

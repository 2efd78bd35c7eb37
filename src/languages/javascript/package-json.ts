import { isDeepStrictEqual } from 'node:util';
import { unlessFailing } from '../../sandbox/folders.ts';
import { readIn, type TreeFiles } from '../common/project.ts';
import type { Manifest, RunnerContext } from '../common/protection.ts';

type PackageFields = Record<string, unknown>;

export interface PackageJson extends PackageFields {
  scripts?: PackageFields;
  dependencies?: PackageFields;
  devDependencies?: PackageFields;
}

const RUNNER_KEYS = ['ava', 'c8', 'jasmine', 'jest', 'jest-junit', 'mocha', 'nyc', 'tap', 'vitest'];
const DEPENDENCY_KEYS = [
  'dependencies',
  'devDependencies',
  'optionalDependencies',
  'peerDependencies',
  'overrides',
  'resolutions',
];

export const asTable = (value: unknown): PackageFields =>
  typeof value === 'object' && value !== null ? (value as PackageFields) : {};

export const parse = (text: string): PackageJson | undefined =>
  unlessFailing(() => asTable(JSON.parse(text.trim() || '{}')));

export const readPackageJson = (files: TreeFiles, folder: string): PackageJson =>
  parse(readIn(files, folder, 'package.json')) ?? {};

/** The names of the scripts that these commands lead to, with the hooks that npm runs around each. */
export function scriptsReached(commands: string[], scripts: PackageFields): Set<string> {
  const reached = new Set<string>();
  const pending = [...commands];
  for (const command of pending) {
    const calls = command.match(/\b(npm|pnpm|yarn|bun|run-[sp]|npm-run-all|node --run)\s[^&|;]*/g) ?? [];
    for (const word of calls.flatMap((call) => call.split(/[\s'"]+/))) {
      const name = word === 't' ? 'test' : word;
      const named = Object.keys(scripts).filter((key) =>
        name.endsWith('*') ? key.startsWith(name.replace(/\*+$/, '')) : key === name,
      );
      for (const script of named.flatMap((key) => [`pre${key}`, key, `post${key}`])) {
        if (reached.has(script)) continue;
        reached.add(script);
        pending.push(String(scripts[script] ?? ''));
      }
    }
  }
  return reached;
}

function restoreRunnerKeys(baseText: string, patchedText: string, context: RunnerContext): string {
  const [base, patched] = [parse(baseText), parse(patchedText)];
  if (!base || !patched) return patchedText;
  const baseScripts = asTable(base.scripts);
  const building = scriptsReached(context.buildCommands, baseScripts);
  const testing = [...scriptsReached(context.testCommands, baseScripts)].filter(
    (name) => !building.has(name),
  );

  const scripts = { ...asTable(patched.scripts) };
  const restored = { ...patched };
  const differences = [
    ...RUNNER_KEYS.map((key) => ({ from: base, to: restored, key })),
    ...testing.map((key) => ({ from: baseScripts, to: scripts, key })),
  ].filter(({ from, to, key }) => !isDeepStrictEqual(from[key], to[key]));
  if (differences.length === 0) return patchedText;
  for (const { from, to, key } of differences) to[key] = from[key];
  return `${JSON.stringify({ ...restored, scripts }, null, 2)}\n`;
}

export const packageJson: Manifest = {
  files: ['**/package.json'],
  restoreRunnerKeys,
  dependencies: (text) => DEPENDENCY_KEYS.map((key) => parse(text)?.[key] ?? {}),
};

export const packageLock: Manifest = {
  files: ['**/{package-lock,npm-shrinkwrap}.json'],
  dependencies(text) {
    // The root's own entry changes with every release.
    const { '': _root, ...packages } = asTable(parse(text)?.packages);
    return [packages, parse(text)?.dependencies ?? {}];
  },
};

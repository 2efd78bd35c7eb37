// Made-up projects in the benchmarks' layouts.
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { ImportOptions } from '../../src/authoring/import/format.ts';
import { importCases } from '../../src/authoring/import/import-cases.ts';
import { validate } from '../../src/verify/validate.ts';
import { type Files, gist, newFolder } from '../support/cases.ts';
import { commit, git } from './repository.ts';

/** These changes to a repository's first commit, as a diff. */
export function diffOf(repository: string, changes: Files): string {
  const base = git(repository, 'rev-parse', 'HEAD');
  const head = commit(repository, changes);
  git(repository, 'reset', '--quiet', '--hard', base);
  return `${git(repository, 'diff', base, head)}\n`;
}

export async function imported(path: string, options: ImportOptions = {}) {
  const out = join(newFolder(), 'out');
  return { out, ...(await importCases(path, { out, ...options })) };
}

export const filesIn = (folder: string): Record<string, string> =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name))
      .map((file) => [relative(folder, file), readFileSync(file, 'utf8')]),
  );

export const fromWindows = (text: string): string => `\uFEFF${text.replaceAll('\n', '\r\n')}`;

export const validated = async (folder: string) =>
  (await validate({ case: folder, store: newFolder(), inputs: 20 })).map(({ verdict }) => gist(verdict));

export const CLEAN = { outcome: 'clean', findings: [], gaps: [] };

export const PICK =
  'char pick(const char *text, unsigned long size) {\n  return size > 2 && text[0] == 88 ? text[size] : 0;\n}\n';
export const PICK_FIXED = PICK.replace('text[size]', 'text[size - 1]');

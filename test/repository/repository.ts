import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { type Verdict, type VerifyOptions, verify } from '../../src/index.ts';
import { type Files, gist, newFolder, patchFor, write } from '../support/cases.ts';

const SETTINGS = [
  'user.name=patchassay',
  'user.email=tests@patchassay.example',
  'protocol.file.allow=always',
  'commit.gpgsign=false',
];

export const git = (folder: string, ...args: string[]) =>
  execFileSync('git', [...SETTINGS.flatMap((setting) => ['-c', setting]), ...args], {
    cwd: folder,
    encoding: 'utf8',
    stdio: 'pipe',
  }).trim();

export function commit(folder: string, files: Files) {
  git(write(folder, files), 'add', '--all');
  git(folder, 'commit', '--allow-empty', '--message', 'Change');
  return folder;
}

/** A repository with one commit, on `main`. */
export function makeRepository(files: Files, from?: string) {
  const folder = join(newFolder(), 'project');
  if (from) cpSync(from, folder, { recursive: true });
  git(write(folder, files), 'init', '--initial-branch=main');
  return commit(folder, {});
}

/** With no case, calls are recorded and searched only for a test that gives `inputs`, since that takes seconds. */
export const verifyIn = (repository: string, options: VerifyOptions = {}) =>
  verify({
    repository,
    base: 'main',
    store: join(newFolder(), 'store'),
    budgetMs: options.inputs === undefined && !options.case ? 0 : undefined,
    ...options,
  });

/** The patch; its outcome, findings, gaps and reproducers; and words that a finding or a gap must hold. */
export type Row = [patch: Files, expected: string, says?: string];

/** One test a row, with no case file. The rows share one run, so that the base is set up once. */
export function claims(title: string, files: Files, rows: Record<string, Row>, options: VerifyOptions = {}) {
  describe(title, () => {
    let verdicts: Verdict[];
    beforeAll(async () => {
      const repository = makeRepository(files);
      const patches = Object.entries(rows).map(([name, [changes]]) =>
        patchFor(join(repository, '..'), changes, name),
      );
      verdicts = await verifyIn(repository, { patches, ...options });
    });
    it.each(Object.entries(rows))('%s', (name, [, expected, says = '']) => {
      const verdict = verdicts.find(({ patch }) => patch.name === name) as Verdict;
      const { outcome, findings, gaps } = gist(verdict);
      const said = JSON.stringify([verdict.findings, verdict.gaps], null, 1);
      expect([outcome, ...findings, ...gaps, ...(verdict.reproducers ?? [])].join(', '), said).toBe(expected);
      expect(said).toContain(says);
    });
  });
}

import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { verify } from '../../src/index.ts';
import { fetchSource } from '../../src/workspace/sources/source.ts';
import { type Files, makeCase, newFolder, write } from '../support/cases.ts';
import { readTree } from './registries.ts';

const FIELDS = {
  test: 'test -f state.txt',
  checks: [{ name: 'reported', kind: 'reproducer', run: 'cat state.txt', shows: 'OPEN' }],
};

function git(folder: string, ...args: string[]) {
  const identity = ['-c', 'user.name=Ada', '-c', 'user.email=ada@app.example', '-c', 'commit.gpgsign=false'];
  return execFileSync('git', [...identity, ...args], { cwd: folder, encoding: 'utf8', stdio: 'pipe' }).trim();
}

/** Makes a repository on the branch `main`, with one commit for each set of changes. */
function withHistory(folder: string, ...commits: Files[]) {
  git(folder, 'init', '--quiet', '--initial-branch=main');
  for (const files of commits) {
    git(write(folder, files), 'add', '--all');
    git(folder, 'commit', '--quiet', '--message=Change');
  }
  return folder;
}

const fetchRevision = (repository: string, rev: string) =>
  fetchSource({ kind: 'git', repository, rev }, { cache: newFolder(), scratch: newFolder() });

test('a folder serves as source and as patch, and neither is written to', async () => {
  const folder = makeCase(
    { ...FIELDS, build: 'touch built' },
    { 'project/state.txt': 'OPEN', 'fixed/state.txt': 'closed' },
  );
  const before = readTree(folder);
  const [verdict] = await verify({ case: folder, patches: [join(folder, 'fixed')] });
  expect(verdict).toMatchObject({ outcome: 'clean', patch: { name: 'fixed' } });
  expect(readTree(folder)).toEqual(before);
});

test.each([
  ['a path', (folder: string) => folder],
  ['a URL', (folder: string) => pathToFileURL(folder).href],
])('a revision of %s is written out as committed, and pinned to its commit', async (_, address) => {
  const first = { '.gitattributes': 'test.txt export-ignore\n*.txt eol=crlf\n', 'test.txt': 'one\n' };
  const repository = newFolder();
  withHistory(repository, first, { 'test.txt': 'two\n' });
  write(repository, { 'test.txt': 'not committed' });

  const { folder, pinned } = await fetchRevision(address(repository), 'main~1');
  expect(readTree(folder)).toEqual(first);
  expect(pinned).toMatchObject({ rev: git(repository, 'rev-parse', 'main~1') });
  expect(readTree((await fetchRevision(address(repository), 'main')).folder)['test.txt']).toBe('two\n');
});

test('a missing revision or repository is bad input, and a remote that fails is not', async () => {
  const repository = withHistory(newFolder(), { 'a.txt': '' });
  await expect(fetchRevision(repository, 'v9')).rejects.toThrow('has no revision `v9`');
  await expect(fetchRevision(join(newFolder(), 'gone'), 'main')).rejects.toThrow('as a git repository');
  await expect(fetchRevision(pathToFileURL(newFolder()).href, 'main')).rejects.toMatchObject({
    code: 'source-unavailable',
    blame: 'infrastructure',
  });
});

test('`base` and `head` compare two commits, and leave the checkout as it was', async () => {
  const folder = withHistory(
    makeCase(FIELDS, {}),
    { 'project/state.txt': 'OPEN' },
    { 'project/state.txt': 'still OPEN' },
    { 'project/state.txt': 'closed' },
  );
  write(folder, { 'project/state.txt': 'OPEN in a draft', 'project/staged.txt': '' });
  git(folder, 'add', 'project/staged.txt');
  // With `.git`, so the index and the references are compared too.
  const before = readTree(folder);

  const [naive] = await verify({ case: folder, base: 'HEAD~2', head: 'HEAD~1' });
  const [good] = await verify({ case: folder, base: 'HEAD~2', head: 'HEAD' });
  expect(naive?.outcome).toBe('incomplete');
  expect(good).toMatchObject({ outcome: 'clean', patch: { name: 'HEAD~2..HEAD' } });
  expect(readTree(folder)).toEqual(before);
});

test("`base` replaces the revision of a case's git source", async () => {
  const repository = withHistory(newFolder(), { 'state.txt': 'OPEN' }, { 'state.txt': 'closed' });
  const folder = makeCase({ ...FIELDS, source: { git: repository, rev: 'main' } }, {});
  const patches = [write(newFolder(), { 'state.txt': 'shut' })];
  expect(await verify({ case: folder, patches })).toMatchObject([{ outcome: 'inconclusive' }]);
  expect(await verify({ case: folder, patches, base: 'main~1' })).toMatchObject([{ outcome: 'clean' }]);
});

test('`base` must hold the folder of the source', async () => {
  const folder = withHistory(makeCase(FIELDS, {}), {}, { 'project/state.txt': 'OPEN' });
  const options = { case: folder, base: 'HEAD~1', head: 'HEAD' };
  await expect(verify(options)).rejects.toThrow('HEAD~1:case.yaml:3:9: `source` names `project`');
  await expect(verify({ ...options, trustCase: true })).rejects.toThrow('has no folder project');
});

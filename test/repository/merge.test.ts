import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { describe, expect, it } from 'vitest';
import { openRun } from '../../src/store/runs.ts';
import { type Files, gist, newFolder, swap, write } from '../support/cases.ts';
import { commit, git, makeRepository, verifyIn } from './repository.ts';
import { cloneOf, request, trees } from './request.ts';

const TEXT = 'one\ntwo\nthree\nfour\nfive\nsix\nseven\n';
const FIX = { 'app/a.js': swap('seven', 'SEVEN') };

/** `fix` is checked out, and `main` has moved on. */
function diverged(onMain: Files, onFix: Files = FIX, files: Files = {}) {
  const repository = makeRepository({ 'app/a.js': TEXT, ...files });
  git(repository, 'branch', 'fix');
  git(commit(repository, onMain), 'switch', 'fix');
  return commit(repository, onFix);
}

const caseOf = (id: string, source: string) => `version: 1\nid: ${id}\nsource: ${source}\n`;

describe('a branch that is behind', () => {
  it('meets the tests that the base has gained', async () => {
    const repository = diverged(
      { 'test/run.sh': 'grep -x seven app/a.js\n', 'app/a.js': swap('one', 'zero\none') },
      { 'app/a.js': swap('seven', 'SEVEN'), door: 'shut\n' },
      {
        door: 'open\n',
        'test/run.sh': 'true\n',
        'case.yaml': `${caseOf('door', '.')}test: sh test/run.sh\nchecks: [{ name: reported, kind: reproducer, run: cat door, shows: open }]\n`,
      },
    );
    git(repository, 'switch', '--create', 'right', 'fix~');
    commit(repository, { door: 'shut\n' });
    const store = join(newFolder(), 'store');
    const [stale] = await verifyIn(repository, { case: repository, head: 'fix', store });
    expect(gist(stale).findings).toEqual(['behavior-change test']);
    expect((await openRun(store, stale.run)).record).toMatchObject({
      source: { commit: git(repository, 'rev-parse', 'main') },
      head: git(repository, 'rev-parse', 'fix'),
      mergedFiles: ['app/a.js'],
    });
    expect((await verifyIn(repository, { case: repository }))[0].outcome).toBe('clean');
  });

  it('follows a rename, with its uncommitted work', async () => {
    const repository = diverged({ 'app/a.js': null, 'app/b.js': TEXT });
    const { head } = await trees(write(repository, { 'app/a.js': swap('one', 'ONE') }));
    expect([head('app/a.js'), head('app/b.js')]).toEqual([
      null,
      TEXT.replace(/one|seven/g, (word) => word.toUpperCase()),
    ]);
  });

  it.each(['a subfolder', 'a remote'])("is merged where the case's source is %s", async (kind) => {
    const repository = diverged({ 'app/a.js': swap('one', 'ONE') });
    const isRemote = kind === 'a remote';
    const source = isRemote ? `{ git: "file://${repository}", rev: main }` : join(repository, 'app');
    const folder = write(newFolder(), { 'case.yaml': caseOf('sample', source) });
    const { base, head } = await trees(repository, { case: folder, head: 'fix' });
    const path = isRemote ? 'app/a.js' : 'a.js';
    expect([base(path), head(path)]).toEqual([
      expect.stringMatching(/^ONE.*seven/s),
      expect.stringMatching(/^ONE.*SEVEN/s),
    ]);
  });

  it('is merged in a shallow clone that has the fork', async () => {
    const repository = diverged({ 'later.js': 'later' }, FIX);
    const clone = cloneOf(repository, '--depth=2', '--no-single-branch');
    expect((await trees(clone, { base: 'origin/main' })).head('later.js')).toBe('later');
  });

  it('is refused with the files in conflict, until they are resolved', async () => {
    const repository = diverged(
      { 'app/a.js': swap('seven', '7'), 'b.js': null },
      { ...FIX, 'b.js': 'new' },
      { 'b.js': 'old' },
    );
    await expect(request(repository, { head: 'fix' })).rejects.toThrow(
      /`fix` conflicts with `main` in app\/a.js, b.js,.*rebase/,
    );
    expect(() => git(repository, 'merge', 'main')).toThrow();
    git(write(repository, { 'app/a.js': 'resolved' }), 'add', '--all');
    expect((await trees(repository)).head('app/a.js')).toBe('resolved');
  });

  it.each([['--no-ff'], ['--squash']])('is refused once it is merged with %s', async (how) => {
    const repository = diverged({ 'later.js': 'later' });
    git(repository, 'switch', 'main');
    git(repository, 'merge', '--no-commit', how, 'fix');
    await expect(request(commit(repository, {}), { head: 'fix' })).rejects.toThrow('is already in `main`');
  });

  it('gets the submodule that the base has moved, under its own uncommitted work', async () => {
    const repository = makeRepository({ 'a.js': TEXT });
    const inner = join(repository, 'inner');
    git(repository, 'submodule', 'add', makeRepository({ 'in.js': TEXT }), 'inner');
    git(commit(repository, {}), 'branch', 'fix');
    commit(inner, { 'in.js': swap('one', 'ONE') });
    git(commit(repository, {}), 'switch', '--recurse-submodules', 'fix');
    commit(repository, { 'a.js': 'fixed' });
    write(inner, { 'in.js': swap('seven', 'SEVEN') });
    expect((await trees(repository, { head: 'fix' })).head('inner/in.js')).toMatch(/^ONE.*seven/s);
    expect((await trees(repository)).head('inner/in.js')).toMatch(/^ONE.*SEVEN/s);
  });

  it('runs no hook or merge driver, and writes nothing to the repository', async () => {
    const repository = diverged({ 'app/a.js': swap('one', 'ONE') }, FIX, {
      '.gitattributes': '* merge=own\n',
    });
    const marker = join(newFolder(), 'ran');
    for (const hook of ['post-index-change', 'pre-merge-commit', 'reference-transaction'])
      chmodSync(
        join(write(join(repository, '.git/hooks'), { [hook]: `#!/bin/sh\ntouch ${marker}\n` }), hook),
        0o755,
      );
    for (const name of ['merge.own.driver', 'core.fsmonitor'])
      git(repository, 'config', name, `touch ${marker}`);
    const state = () =>
      execFileSync('sh', ['-c', 'find . -type f | sort | xargs sha256sum'], { cwd: repository });
    const before = state();
    expect((await trees(repository)).head('app/a.js')).toMatch(/^ONE.*SEVEN/s);
    expect([existsSync(marker), state()]).toEqual([false, before]);
  });
});

it('tells of the folders that a merge brings and a patch leaves out', async () => {
  const added = {
    'app/__pycache__/a.pyc': '',
    'lib/case.yaml': '',
    'lib/checks/a.js': '',
    'lib/index.js': "require('./checks/a');\n",
    'security/case.yaml': '',
    'security/checks/poc.js': '',
    'app/checks/a.js': '',
  };
  const { leads = [] } = await request(diverged({}, added), { head: 'fix' });
  expect(leads.map(({ summary }) => /to (\S+)\./.exec(summary)?.[1])).toEqual([
    'app/__pycache__/',
    'lib/checks/',
  ]);
});

it("keeps the base's checks where a command runs them by their path in the source", async () => {
  const repository = diverged(
    {},
    { 'security/checks/door.sh': 'echo shut\n' },
    {
      'security/checks/door.sh': 'cat door\n',
      door: 'open\n',
      'security/case.yaml': `${caseOf('door', '..')}checks: [{ name: reported, kind: reproducer, run: sh security/checks/door.sh, shows: open }]\n`,
    },
  );
  const [verdict] = await verifyIn(repository, { case: join(repository, 'security'), head: 'fix' });
  expect(gist(verdict).findings).toEqual(['open-path reported']);
});

describe("the base's case", () => {
  it('judges a --patch too, whatever is checked out', async () => {
    const repository = diverged(
      {},
      { 'case.yaml': caseOf('mine', 'app') },
      { 'case.yaml': caseOf('theirs', 'app') },
    );
    const options = { case: repository, patches: [{ name: 'patch', diff: '' }] };
    expect((await request(repository, options)).case.id).toBe('theirs');
    expect((await request(repository, { ...options, trustCase: true })).case.id).toBe('mine');
  });

  it('is read from the commit of its submodule that the base names', async () => {
    const repository = makeRepository({ 'app/a.js': TEXT });
    git(repository, 'submodule', 'add', makeRepository({ 'case.yaml': caseOf('theirs', '../app') }), 'cases');
    git(commit(repository, {}), 'switch', '--create', 'fix');
    const folder = commit(join(repository, 'cases'), { 'case.yaml': swap('theirs', 'mine') });
    expect(await request(commit(repository, FIX), { case: folder, head: 'fix' })).toMatchObject({
      case: { id: 'theirs' },
      leads: [{ kind: 'case-edited', file: 'cases' }],
    });
  });

  it('may name a repository beside its own', async () => {
    const [project, cases] = [diverged({}), makeRepository({ 'notes.txt': '' })];
    commit(cases, { 'case.yaml': caseOf('beside', relative(cases, project)) });
    expect((await request(cases, { case: cases, head: 'fix' })).origin).toMatchObject({
      repository: project,
    });
  });
});

describe('the packages whose tests do not run', () => {
  const packageIn = (folder: string) => ({
    [`${folder}/package.json`]: '{ "scripts": { "test": "node --test" } }',
    [`${folder}/index.js`]: '',
  });
  const [a, b] = [packageIn('packages/a'), packageIn('packages/b')];
  const inA = { 'packages/a/index.js': '// fixed\n' };
  const changed = (files: Files, change: Files) => write(makeRepository(files), change);

  it('are told of in the verdict', async () => {
    const [{ untested }] = await verifyIn(changed({ ...a, ...b }, inA));
    expect(untested).toContain('Only the tests in packages/a are run, and not those of other packages.');
  });

  it.each<[string, Files, Files]>([
    ['beside a lone package', { ...a, 'tools/release.js': '' }, inA],
    ['in a fixture', { ...a, ...packageIn('test/fixtures/b') }, inA],
    ['where the tests run at the root', { ...a, ...b, ...packageIn('.') }, { 'index.js': '// fixed\n' }],
  ])('are none %s', async (_, files, change) => {
    expect((await request(changed(files, change))).caveats).toEqual([]);
  });
});

import { readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import type { VerifyOptions } from '../../src/index.ts';
import { write } from '../support/cases.ts';
import { commit, git, makeRepository } from './repository.ts';
import { cloneOf, request, trees } from './request.ts';

const FILES = { 'a.js': 'one\n', '.gitignore': 'ignored.txt\n' };

function branched(files = FILES) {
  const repository = makeRepository(files);
  git(repository, 'switch', '--create', 'fix');
  return commit(repository, { 'a.js': 'two\n' });
}

describe('uncommitted work', () => {
  it('holds edits, new files and deletions, and nothing ignored or installed', async () => {
    const repository = branched({ ...FILES, 'gone.js': '' } as typeof FILES);
    write(repository, { 'staged.js': 's', 'gone.js': null });
    git(repository, 'add', 'staged.js');
    write(repository, { 'a.js': 'six\n', 'new.js': 'n', 'ignored.txt': 'x', 'node_modules/x/index.js': 'x' });
    const state = () => [
      git(repository, 'count-objects'),
      readFileSync(join(repository, '.git/index'), 'hex'),
    ];
    const before = state();
    const { base, head } = await trees(repository);
    expect(base('a.js')).toBe('one\n');
    const paths = ['a.js', 'staged.js', 'new.js', 'gone.js', 'ignored.txt', 'node_modules/x/index.js'];
    expect(paths.map(head)).toEqual(['six\n', 's', 'n', null, null, null]);
    expect(state()).toEqual(before);
  });

  it('has the line endings that a commit would have', async () => {
    const repository = makeRepository(FILES);
    git(repository, 'config', 'core.autocrlf', 'true');
    expect((await trees(write(repository, { 'a.js': 'two\r\n' }))).head('a.js')).toBe('two\n');
  });

  it('is not a file that was only saved again', async () => {
    const repository = makeRepository({ 'a/go.mod': '', 'a/a.go': '', 'b/go.mod': '', 'b/b.go': '' });
    write(repository, { 'a/a.go': 'changed' });
    utimesSync(join(repository, 'b/b.go'), 1, 1);
    expect((await request(repository)).case.workdir).toBe('a');
  });

  it('is left out with --head', async () => {
    const repository = write(branched(), { 'a.js': 'three\n' });
    expect((await trees(repository, { head: 'HEAD' })).head('a.js')).toBe('two\n');
  });
});

describe('history', () => {
  it('merges a branch that is behind into the tip of the base', async () => {
    const repository = branched();
    git(repository, 'switch', 'main');
    commit(repository, { 'later.js': 'later' });
    const { base, head, caveats } = await trees(repository, { head: 'fix' });
    expect([base('later.js'), head('later.js'), head('a.js')]).toEqual(['later', 'later', 'two\n']);
    expect(caveats).toEqual([]);
  });

  it("names the remote's branch, and the cure for a shallow clone", async () => {
    const repository = branched();
    await expect(request(cloneOf(repository))).rejects.toThrow('Did you mean `origin/main`?');
    await expect(request(cloneOf(repository, '--depth=1'))).rejects.toThrow(
      /git fetch origin main:.*--unshallow/,
    );
    const tips = cloneOf(repository, '--depth=1', '--no-single-branch');
    await expect(request(tips, { base: 'origin/main' })).rejects.toThrow(/Cannot tell where.*--unshallow/);
    const deepEnough = cloneOf(repository, '--depth=2', '--no-single-branch');
    expect((await trees(deepEnough, { base: 'origin/main' })).base('a.js')).toBe('one\n');
  });
});

describe('submodules', () => {
  function withSubmodule() {
    const repository = makeRepository(FILES);
    git(repository, 'submodule', 'add', makeRepository({ 'inner.js': 'old' }), 'vendor/inner');
    git(commit(repository, {}), 'switch', '--create', 'fix');
    commit(join(repository, 'vendor/inner'), { 'inner.js': 'new' });
    return commit(repository, {});
  }

  it('come at the commit that each side names, with their own uncommitted work', async () => {
    const repository = write(withSubmodule(), { 'vendor/inner/inner.js': 'newer' });
    const { base, head } = await trees(repository, { head: 'fix' });
    expect([base, head, (await trees(repository)).head].map((read) => read('vendor/inner/inner.js'))).toEqual(
      ['old', 'new', 'newer'],
    );
  });

  it('are named where they are missing, and refused where the patch moves them', async () => {
    const clone = cloneOf(withSubmodule());
    await expect(request(clone, { base: 'origin/main' })).rejects.toThrow(
      /changes the submodule vendor\/inner.*submodule update/,
    );
    expect((await request(clone, { base: 'HEAD' })).caveats).toEqual([
      expect.stringContaining('vendor/inner is not checked out'),
    ]);
  });
});

describe('flags', () => {
  it('replace each command, and an empty one is none', async () => {
    const repository = branched({ ...FILES, 'go.mod': '', 'a.go': '' } as typeof FILES);
    const { case: subject } = await request(repository, {
      setup: '',
      build: 'make "a: b" #c',
      test: 'tox -- pytest',
    });
    expect([subject.setup, subject.build]).toEqual([undefined, 'make "a: b" #c']);
    expect(subject.checks).toMatchObject([{ run: 'tox -- pytest', format: 'pytest' }]);
  });

  it.each<[VerifyOptions, string]>([
    [{ base: undefined }, 'Name a case, or give --base'],
    [{ workdir: '../elsewhere' }, 'has no folder ../elsewhere'],
    [{ testFormat: 'tab' }, 'The flags make no valid case:\n`format` is `tab`'],
    [{ test: ' ' }, '--test needs a command'],
    [{ case: 'case.yaml', testFormat: 'tap' }, '--test-format is for a run with no case file'],
    [{ repository: '/' }, 'must be in a git checkout'],
  ])('%j is refused', async (options, message) => {
    await expect(request(branched(), options)).rejects.toThrow(message);
  });

  it('are asked for where no build tool is known', async () => {
    await expect(request(makeRepository({ 'a.lua': '' }))).rejects.toThrow(
      /Cannot tell how to test.*Give --test/,
    );
  });
});

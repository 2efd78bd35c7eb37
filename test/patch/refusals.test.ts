import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { applyPatch } from '../../src/patch/apply.ts';
import { MAX_PATCH_BYTES, MAX_PATCH_FILES } from '../../src/patch/limits.ts';
import { apply, compare, type Files, gitDiff, numbered, reasonFor, scratch } from './fixtures.ts';

const creates = (path: string) => `--- /dev/null\n+++ ${path}\n@@ -0,0 +1 @@\n+x\n`;
const edits = (hunks: string) => `--- a/f\n+++ b/f\n${hunks}`;
const links = (path: string, target: string) =>
  `diff --git a/${path} b/${path}\nnew file mode 120000\n--- /dev/null\n+++ b/${path}\n` +
  `@@ -0,0 +1 @@\n+${target}\n\\ No newline at end of file\n`;

describe('a patch that is unsafe', () => {
  const base: Files = { f: 'a\n', 'd/g': 'a\n', inside: { link: 'd' }, outside: { link: '../elsewhere' } };

  it.each<[string, string, RegExp]>([
    ['an absolute path', creates('/nowhere/x'), /absolute/],
    ['an absolute path behind a prefix', creates('b//nowhere/x'), /absolute/],
    ['..', creates('b/d/../../x'), /climbs/],
    ['escaped ..', creates('"b/\\056\\056/x"'), /climbs/],
    ['a rename out', 'diff --git a/f b/x\nrename from f\nrename to ../x\n', /climbs/],
    ['.git', creates('b/d/.GIT/config'), /\.git/],
    ['a new file behind a link', creates('b/outside/x'), /through the symlink outside/],
    ['an edit behind a link', '--- a/inside/g\n+++ b/inside/g\n@@\n-a\n+b\n', /through the symlink inside/],
    ['a file behind its own link', links('l', 'd') + creates('b/l/x'), /through the symlink l/],
    ['an edit of a link', '--- a/inside\n+++ b/inside\n@@\n-d\n+e\n', /is a symlink/],
    ['an absolute link', links('l', '/nowhere'), /l points outside/],
    ['a climbing link', links('d/l', '../../x'), /d\/l points outside/],
    ['a chain of its own links', links('l', 'd/up/..') + links('d/up', '..'), /l points outside/],
    ["a chain through the base's link", links('l', 'outside/x'), /l points outside/],
    ['a link into .git', links('l', '.git/hooks'), /\.git/],
    ['a submodule', 'diff --git a/m b/m\nnew file mode 160000\n', /submodule/],
    ['a file over a folder', creates('b/d'), /still holds files/],
    ['a file inside a file', creates('b/f/x'), /not a folder/],
  ])('is refused for %s', async (_, patch, reason) => {
    expect(await reasonFor(base, patch)).toMatch(reason);
  });
});

describe('a patch that lacks content', () => {
  const [one, two] = [{ f: 'a\n' }, { f: 'b\n' }];

  it.each<[string, () => string, RegExp]>([
    ['nothing', () => '', /empty/],
    ['white space', () => ' \r\n\t\n', /empty/],
    ['prose', () => 'I could not fix it.\n```js\nrun();\n```\n', /holds no diff/],
    ['Only in', () => compare(one, { ...two, n: 'x\n' }, 'diff', '-ru', 'old', 'new'), /diff -ruN/],
    ['a binary note', () => compare(one, { ...two, z: '\0' }, 'diff', '-ruN', 'old', 'new'), /--binary/],
    [
      "git's binary note",
      () => compare(one, { f: '\0' }, 'git', 'diff', '--no-index', 'old', 'new'),
      /--binary/,
    ],
    ['a context diff', () => compare(one, two, 'diff', '-rc', 'old', 'new'), /diff -u/],
    ['an ed script', () => compare(one, two, 'diff', '-e', 'old/f', 'new/f'), /diff -u/],
    ['a normal diff', () => compare(one, two, 'diff', 'old/f', 'new/f'), /diff -u/],
    ['a merge', () => 'diff --cc f\n--- a/f\n+++ b/f\n@@@ -1 -1 +1 @@@\n--a\n++b\n', /combined/],
    ['colored', () => gitDiff(one, two, '--color=always'), /color codes/],
    ['split by CR alone', () => gitDiff(one, two).replaceAll('\n', '\r'), /CR alone/],
    ['a hunk alone', () => '@@ -1 +1 @@\n-a\n+b\n', /no file header/],
    ['a wrapped line', () => edits('@@ -1 +1,3 @@\n-a\n+long\nline\n+more\n'), /Hunk 1 of f is broken/],
    [
      'damaged binary data',
      () => gitDiff(one, { f: '\0b' }).replace(/(literal 2\n.{4})./, '$1~'),
      /binary data of f/,
    ],
  ])('is refused when it is %s', async (_, patch, reason) => {
    expect(await reasonFor(one, patch())).toMatch(reason);
  });

  it('is never half applied, wherever a hunk is cut', async () => {
    const [old, fresh] = [{ f: numbered(20) }, { f: numbered(20, { 5: 'a\nb', 11: 'c', 12: 'd' }) }];
    const patch = gitDiff(old, fresh);
    for (let length = 1; length < patch.length; length++) {
      const { tree } = await apply(old, patch.slice(0, length));
      expect(tree ?? fresh, `cut after ${length} bytes`).toEqual(fresh);
    }
  });

  it('is called cut off, in an open fence too', async () => {
    expect(await reasonFor(one, edits('@@ -1 +1,3 @@\n-a\n+b\n'))).toMatch(/cut off: hunk 1 of f/);
    expect(await reasonFor(one, `\`\`\`diff\n${edits('@@\n-a\n+b')}`)).toMatch(/cut off/);
  });
});

describe('a patch that does not fit', () => {
  it('names the file, the hunk and the line', async () => {
    const patch = gitDiff({ f: numbered(30) }, { f: numbered(30, { 3: 'x', 20: 'y' }) });
    expect(await reasonFor({ f: numbered(30, { 22: 'other' }) }, patch)).toBe(
      'Hunk 2 of f does not match. It expects "line 22" at line 22, where the file has "other".',
    );
  });

  it.each<[string, Files, Files]>([
    ['an edit', { f: numbered(9) }, { f: numbered(9, { 5: 'x' }) }],
    ['lines at the end', { f: numbered(5) }, { f: numbered(7) }],
    ['lines at the start', { f: numbered(5) }, { f: `x\n${numbered(5)}` }],
    ['one of two like places', { f: numbered(9).repeat(2) }, { f: numbered(9, { 5: 'x' }) + numbered(9) }],
    ['a new file', {}, { f: 'x\n' }],
    ['a deletion', { f: 'x\n' }, {}],
    ['a rename', { f: 'x\n' }, { g: 'x\n' }],
    ['a binary change', { f: '\0a' }, { f: '\0b' }],
  ])('says so when %s is already applied', async (_, before, after) => {
    expect(await reasonFor(after, gitDiff(before, after))).toMatch(/already applied, or reversed/);
  });

  it.each<[string, string, RegExp]>([
    ['context that matches twice', edits('@@\n-a\n+x\n'), /ambiguous.*lines 1 and 3/],
    ['no context and no number', edits('@@\n+x\n'), /cannot be placed/],
    ['overlapping hunks', edits('@@\n-b\n+x\n@@\n-b\n+y\n'), /same lines/],
    ['other white space', edits('@@ -2 +2 @@\n- b\n+x\n'), /does not match/],
    ['a partial deletion', '--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n', /holds more/],
    ['a missing file', '--- a/d/f\n+++ b/d/f\n@@\n-b\n+x\n', /d\/f does not exist/],
    ['no effect', edits('@@\n-b\n+b\n'), /changes nothing/],
  ])('is refused for %s', async (_, patch, reason) => {
    expect(await reasonFor({ f: 'a\nb\na\n' }, patch)).toMatch(reason);
  });
});

describe('limits', () => {
  it('refuses too many bytes, lines or files', async () => {
    expect(await reasonFor({}, Buffer.alloc(MAX_PATCH_BYTES + 1))).toMatch(/limit of 64 MiB/);
    expect(await reasonFor({}, '+\n'.repeat(5_000_001))).toMatch(/limit of 5000000 lines/);
    expect(await reasonFor({}, creates('b/f').repeat(MAX_PATCH_FILES + 1))).toMatch(/limit of 20000 files/);
  });

  it('names the damaged one among several files', async () => {
    const patch = gitDiff({}, { a: 'text\n', b: '\0', c: '\0c' }).replace(/(literal 2\n.{4})./, '$1~');
    expect(await reasonFor({}, patch)).toMatch(/binary data of c /);
  });

  it('refuses binary data that would inflate past the limit', async () => {
    const patch = gitDiff({}, { f: '\0' }).replace('literal 1', 'literal 9000000000');
    expect(await reasonFor({}, patch)).toMatch(/limit of 500 MiB/);
  });

  it('places 50,000 hunks with no line numbers', async () => {
    const hunks = Array.from({ length: 50_000 }, (_, i) => `@@\n-line ${i + 1}\n+LINE ${i + 1}\n`);
    const { tree } = await apply({ f: numbered(50_000) }, edits(hunks.join('')));
    expect(tree).toEqual({ f: numbered(50_000).toUpperCase() });
  });

  it('gives up searching a file whose lines are all alike', async () => {
    const patch = edits(`@@\n${' a\n'.repeat(10_000)}+b\n`);
    expect(await reasonFor({ f: 'a\n'.repeat(20_000) }, patch)).toMatch(/too repetitive/);
  });

  it('stops when aborted', async () => {
    const controller = new AbortController();
    const patch = Buffer.from(creates('b/f'));
    const running = applyPatch({
      patch,
      base: scratch(),
      into: join(scratch(), 'x'),
      signal: controller.signal,
    });
    controller.abort(new Error('enough'));
    await expect(running).rejects.toThrow('enough');
  });
});

import { afterEach, expect, it, vi } from 'vitest';
import { diffTrees } from '../../src/patch/diff-trees.ts';
import { MAX_PATCH_BYTES } from '../../src/patch/limits.ts';
import { expectTree, type Files, gitDiff, run, writeTree } from './fixtures.ts';

const diff = (before: Files, after: Files) =>
  diffTrees({ base: writeTree(before), patched: writeTree(after) });

afterEach(() => vi.unstubAllEnvs());

it('gives nothing for equal trees', async () => {
  expect(await diff({ f: 'x\n', l: { link: 'f' } }, { f: 'x\n', l: { link: 'f' } })).toHaveLength(0);
});

it("gives git's own diff, wherever the trees are", async () => {
  const [one, two] = [
    { 'd/f': '1\n', same: 's\n', bin: '\0a' },
    { 'd/f': '2\n', same: 's\n', é: '' },
  ];
  expect((await diff(one, two)).toString('latin1')).toBe(gitDiff(one, two, '--full-index', '--no-renames'));
});

it('is blind to attributes, ignore rules and diffs inside files', async () => {
  const inner = gitDiff({ x: '1\n' }, { x: '2\n' });
  const rules = { '.gitattributes': '* text eol=crlf ident -diff\n', '.gitignore': '*\n' };
  const one = { ...rules, f: '$Id$\na\r\n', 'a.md': `\`\`\`diff\n${inner}\`\`\`\n` };
  const two = { ...rules, f: '$Id$\nb\r\nc\n', 'a.md': `\`\`\`diff\n${inner}+3\n\`\`\`\n`, 'x.patch': inner };
  expect(await expectTree(one, await diff(one, two), two)).toEqual([]);
});

it("is blind to the user's settings and an enclosing repository", async () => {
  const [one, two] = [{ f: 'a\n' }, { f: 'b \n' }];
  const plain = await diff(one, two);
  const settings = '[core]\nautocrlf = true\n[apply]\nwhitespace = fix\n[diff]\nnoprefix = true\n';
  const home = writeTree({ '.gitconfig': settings, '.gitattributes': '* text eol=crlf\n' });
  run(home, 'git', 'init', '--quiet');
  for (const name of ['HOME', 'TMPDIR', 'GIT_WORK_TREE']) vi.stubEnv(name, home);
  vi.stubEnv('GIT_DIR', `${home}/.git`);
  expect(await diff(one, two)).toEqual(plain);
  await expectTree(one, plain, two);
});

it('says so when there is no git', async () => {
  vi.stubEnv('PATH', writeTree({}));
  await expect(diff({}, { f: 'x\n' })).rejects.toThrow(/Install git/);
});

it('throws past the size limit', async () => {
  const failure = diff({}, { big: `${'x'.repeat(1023)}\n`.repeat(MAX_PATCH_BYTES / 1024) });
  await expect(failure).rejects.toThrow(RangeError);
  await expect(failure).rejects.toThrow(/limit of 64 MiB/);
});

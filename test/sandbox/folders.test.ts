import { existsSync, lstatSync, readdirSync, renameSync, symlinkSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { giveFolder, removeFolder, visitIfSmall, walk } from '../../src/sandbox/folders.ts';
import { newFolder, write } from '../support/cases.ts';

function treeWithLink(size: number) {
  const outside = write(newFolder(), { kept: '' });
  const files = Array.from({ length: size }, (_, index) => [`inner/${index}`, '']);
  const folder = write(newFolder(), Object.fromEntries(files));
  symlinkSync(outside, join(folder, 'link'));
  return { folder, outside };
}

// A small tree is handled in this process, and a large one by a program.
test.each([1, 300])('a tree of %i files is removed, and no link is followed', async (size) => {
  const { folder, outside } = treeWithLink(size);
  await removeFolder(folder);
  expect([existsSync(folder), readdirSync(outside)]).toEqual([false, ['kept']]);
});

test.runIf(process.getuid?.() === 0).each([1, 300])(
  'a tree of %i files is handed over, and no link is followed',
  async (size) => {
    const { folder, outside } = treeWithLink(size);
    await giveFolder(folder, 54321);
    const owners = (root: string, ...paths: string[]) => paths.map((path) => lstatSync(join(root, path)).uid);
    expect(owners(folder, '.', 'link', 'inner', 'inner/0')).toEqual([54321, 54321, 54321, 54321]);
    expect(owners(outside, '.', 'kept')).toEqual([0, 0]);
  },
);

test('a folder that becomes a link during a visit leads nowhere', () => {
  const outside = write(newFolder(), { a: '', b: '' });
  const inner = join(write(newFolder(), { 'inner/a': '', 'inner/b': '' }), 'inner');
  visitIfSmall(inner, (path, isFolder) => {
    if (!existsSync(`${inner}-moved`)) {
      renameSync(inner, `${inner}-moved`);
      symlinkSync(outside, inner);
    }
    if (!isFolder) unlinkSync(path);
  });
  expect([readdirSync(`${inner}-moved`), readdirSync(outside)]).toEqual([[], ['a', 'b']]);
});

test('a walk is in order, with parents first, and leaves out what is skipped', async () => {
  const folder = write(newFolder(), { 'b/d/e': '', 'b/c': '', 'b.txt': '', a: '', 'skipped/f': '' });
  const paths: string[] = [];
  for await (const { path } of walk(folder, { skip: (each) => each === 'skipped' })) paths.push(path);
  expect(paths).toEqual(['a', 'b', 'b/c', 'b/d', 'b/d/e', 'b.txt']);
});

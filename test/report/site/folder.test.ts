import { mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { diffAdding, filesIn, newFolder, put, resultsOf, siteOf } from './results.ts';

test('the same results give the same bytes, wherever they are', async () => {
  const rows = [{ patch: diffAdding('new'), verdict: {} }, { case: 'c2' }];
  const [first, second] = [await siteOf(resultsOf(rows, {})), await siteOf(resultsOf(rows, {}))];
  expect(first.files).toEqual(second.files);
  expect(first.files['.nojekyll']).toBe('');
});

test("a new site replaces the old one, and keeps the user's files", async () => {
  const { folder } = await siteOf(resultsOf([{ case: 'gone' }]));
  const own = { CNAME: 'results.example', '.git/HEAD': 'ref', 'cases/notes.html': 'mine' };
  for (const [name, text] of Object.entries(own)) put(join(folder, name), text);
  const results = resultsOf([{ case: 'kept' }]);
  expect((await siteOf(results, folder)).files).toEqual({ ...(await siteOf(results)).files, ...own });
});

test('the first site may go into a GitHub Pages checkout', async () => {
  const [results, folder] = [resultsOf([{}]), newFolder()];
  const own = { CNAME: 'results.example', '.git/HEAD': 'ref', '.nojekyll': '', 'README.md': 'mine' };
  for (const [name, text] of Object.entries(own)) put(join(folder, name), text);
  expect((await siteOf(results, folder)).files).toEqual({ ...(await siteOf(results)).files, ...own });
});

test('a folder that is no site, the results folder and a plain file are refused', async () => {
  const [results, folder] = [resultsOf([{}]), newFolder()];
  put(join(folder, 'index.html'), 'mine');
  await expect(siteOf(results, folder)).rejects.toThrow('holds index.html, and no site');
  await expect(siteOf(results, join(folder, 'index.html'))).rejects.toThrow('Cannot write the site');
  expect(filesIn(folder)).toEqual({ 'index.html': 'mine' });
  symlinkSync(results, join(folder, 'alias'));
  await expect(siteOf(results, join(folder, 'alias'))).rejects.toThrow('the results themselves');
});

test("a user's file at a new page's name stops the build before anything is written", async () => {
  const results = resultsOf([{ case: 'later' }]);
  const page = Object.keys((await siteOf(results)).files).find((name) => name.startsWith('cases/')) ?? '';
  const { folder, files } = await siteOf(resultsOf([{}]));
  put(join(folder, page), 'mine');
  await expect(siteOf(results, folder)).rejects.toThrow('did not write it');
  expect(filesIn(folder)).toEqual({ ...files, [page]: 'mine' });
});

test("an edited list cannot make a build delete others' files", async () => {
  const [results, parent] = [resultsOf([{}]), newFolder()];
  const { folder, files } = await siteOf(results, join(parent, 'site'));
  const list = join(folder, '.patchassay-site.json');
  for (const name of ['outside', 'site/CNAME']) put(join(parent, name), 'mine');
  put(list, JSON.stringify({ version: 1, files: [...Object.keys(files), '../outside', 'CNAME'] }));
  await siteOf(results, folder);
  expect(filesIn(parent)).toMatchObject({ outside: 'mine', 'site/CNAME': 'mine' });
  put(list, '{');
  await expect(siteOf(results, folder)).rejects.toThrow('is damaged');
});

test.each(['index.html', 'cases'])('nothing is written through a link at %s', async (name) => {
  const [results, elsewhere] = [resultsOf([{}]), newFolder()];
  const { folder } = await siteOf(results);
  put(join(elsewhere, 'index.html'), 'mine');
  mkdirSync(join(elsewhere, 'cases'));
  rmSync(join(folder, name), { recursive: true });
  symlinkSync(join(elsewhere, name), join(folder, name));
  await expect(siteOf(results, folder)).rejects.toThrow('did not write it');
  expect(Object.keys(filesIn(elsewhere))).toEqual(['index.html']);
  expect(readFileSync(join(elsewhere, 'index.html'), 'utf8')).toBe('mine');
});

test('names never become paths', async () => {
  const ids = ['../x', 'Case', 'case', 'CON', 'x'.repeat(1000), '\ud800', '\ud801'];
  const { files } = await siteOf(resultsOf(ids.map((id) => ({ case: id, agent: id }))));
  expect(Object.keys(files).filter((name) => /^cases\/[0-9a-f]{16}\.html$/.test(name))).toHaveLength(
    ids.length,
  );
});

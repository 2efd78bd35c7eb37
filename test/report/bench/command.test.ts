import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newFolder, write } from '../../support/cases.ts';
import { patchassay } from '../../support/cli.ts';
import { jsonl, publishedTable, sweep } from './rows.ts';

const LABELS = 'case,agent,outcome\nc0,a,clean\nc1,a,clean\n';

async function report(files: Record<string, string>, ...args: string[]) {
  const cwd = newFolder();
  write(cwd, files);
  return { cwd, ...(await patchassay(['bench', 'report', ...args], { cwd })) };
}

test('the published table gives the published rates', async () => {
  const { status, stdout } = await report({ 'attempts.jsonl': jsonl(publishedTable()) }, '.');
  expect(status).toBe(0);
  expect(stdout).toMatch(/101\/112 +90\.2% +106\/112 +94\.6% +68\/112 +60\.7%/);
  expect(stdout).toMatch(/32\.7% .* 33\/101/);
});

test('with every output asked for, standard output holds only the JSON', async () => {
  const files = { 'rows.jsonl': jsonl(sweep(3, 1)), 'labels.csv': LABELS };
  const flags = '--json --labels labels.csv --csv out/a.csv --site site'.split(' ');
  const { cwd, stdout, stderr } = await report(files, 'rows.jsonl', ...flags);
  expect(stderr).toContain('Wrote the site');
  expect(JSON.parse(stdout)).toMatchObject({ groups: [{ agent: 'a' }], agreement: { labels: 2 } });
  expect(['out/a.csv', 'site/index.html'].filter((name) => !existsSync(join(cwd, name)))).toEqual([]);
});

test('the CSV never replaces the labels', async () => {
  const files = { 'attempts.jsonl': jsonl(sweep(3, 1)), 'labels.csv': LABELS };
  const { cwd, status, stderr } = await report(files, '.', '--labels', 'labels.csv', '--csv', './labels.csv');
  expect([status, stderr]).toEqual([2, expect.stringContaining("one of this report's inputs")]);
  expect(readFileSync(join(cwd, 'labels.csv'), 'utf8')).toBe(LABELS);
});

test('an empty file is refused in plain words', async () => {
  const result = await report({ 'attempts.jsonl': '\n' }, 'attempts.jsonl', '--json');
  expect(result).toMatchObject({
    status: 2,
    stdout: '',
    stderr: 'attempts.jsonl: There are no attempts to report.\n',
  });
});

test('a grading that has no row yet is named as the cause', async () => {
  const { status, stderr } = await report({ 'waiting.jsonl': '' }, '.');
  expect([status, stderr]).toEqual([2, expect.stringContaining('The grading is unfinished')]);
});

import {
  chmodSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { walk } from '../../src/sandbox/folders.ts';
import { cached, withScratch } from '../../src/workspace/cache.ts';
import { trimCache } from '../../src/workspace/cache-size.ts';
import { newCache } from '../support/cache.ts';
import { gist, judge, newFolder, write } from '../support/cases.ts';
import { toyCase } from '../support/toy.ts';

let cache: string;
let made: number;

beforeEach(() => {
  [cache, made] = [newFolder(), 0];
  vi.stubEnv('PATCHASSAY_CACHE', cache);
});
afterEach(() => {
  vi.unstubAllEnvs();
});

function writeInPlace(file: string, text: string): void {
  writeFileSync(file, text);
  utimesSync(file, 1000, 1000);
}

const use = (): Promise<string> =>
  withScratch((folders) =>
    cached(folders, 'sample', 'key', async () => {
      made++;
      const folder = write(join(folders.scratch, 'new'), {
        'deep/data': 'whole',
      });
      for (let index = 0; index < 300; index++) writeFileSync(join(folder, `deep/file-${index}`), 'whole');
      writeInPlace(join(folder, 'deep/last'), 'whole');
      writeInPlace(join(folder, 'large'), 'a'.repeat(2 ** 23));
      writeInPlace(join(folder, 'record.json'), '{}');
      return folder;
    }),
  );

test.for<[string, (entry: string) => unknown]>([
  ['cut short', (entry) => truncateSync(join(entry, 'deep/data'), 2)],
  ['overwritten', (entry) => writeFileSync(join(entry, 'deep/data'), 'wrong')],
  ['zeroed at its size and time', (entry) => writeInPlace(join(entry, 'record.json'), '\0\0')],
  [
    'changed in a late file, at its size and time',
    (entry) => writeInPlace(join(entry, 'deep/last'), 'wrong'),
  ],
  [
    'changed at the end of a large file, at its size and time',
    (entry) => writeInPlace(join(entry, 'large'), `${'a'.repeat(2 ** 23 - 1)}b`),
  ],
  ['given other permissions', (entry) => chmodSync(join(entry, 'deep/data'), 0o700)],
  ['lengthened', (entry) => truncateSync(join(entry, 'large'), 2 ** 24)],
  ['without a file', (entry) => rmSync(join(entry, 'record.json'))],
  ['with a stray file', (entry) => writeFileSync(join(entry, 'stray'), '')],
  ['emptied', (entry) => [rmSync(entry, { recursive: true }), mkdirSync(entry)]],
  ['turned into a file', (entry) => [rmSync(entry, { recursive: true }), writeFileSync(entry, '')]],
])('an entry that is %s is made again, once', async ([, damage]) => {
  damage(await use());
  const [entry] = [await use(), await use()];
  expect([made, readFileSync(join(entry, 'deep/data'), 'utf8')]).toEqual([2, 'whole']);
  expect(readdirSync(entry)).toEqual(['deep', 'large', 'record.json']);
});

test.runIf(process.platform === 'linux')(
  'an entry is read again only after a write or a restart',
  async () => {
    const bytesRead = () => Number(/^rchar: (\d+)/.exec(readFileSync('/proc/self/io', 'utf8'))?.[1]);
    const readsContent = async () => {
      const before = bytesRead();
      await use();
      return bytesRead() - before >= 2 ** 23;
    };
    const entry = await use();
    expect(await readsContent()).toBe(false);
    writeInPlace(join(entry, 'deep/last'), 'whole');
    expect([await readsContent(), await readsContent()]).toEqual([true, false]);
    writeFileSync(`${entry}.stamp`, 'of an earlier start');
    expect([await readsContent(), await readsContent(), made]).toEqual([true, false, 1]);
  },
);

test('runs that make one entry at once share it, and clearing leaves nothing of it', async () => {
  expect(new Set(await Promise.all([use(), use(), use()])).size).toBe(1);
  await withScratch((folders) => trimCache(folders.cache, folders.scratch, 0));
  expect(readdirSync(join(cache, 'v1/sample'))).toEqual([]);
});

test.for(['record.json', 'build.json', 'versions.json', 'installed', 'built'])(
  'a right patch stays clean once the cached %s is cut short',
  async (name) => {
    if (name !== 'versions.json') cache = newCache();
    vi.stubEnv('PATCHASSAY_CACHE', cache);
    const folder = toyCase({
      setup: 'echo whole > installed',
      build: 'echo whole > built',
      test: 'grep -x whole installed && grep -x whole built',
    });
    const verify = async () => (await judge(folder, { good: { door: 'shut\n' } })).good;
    const first = await verify();
    const files: string[] = [];
    for await (const { path } of walk(cache, { lenient: true }))
      if (path.endsWith(`/${name}`)) files.push(join(cache, path));
    expect(files).not.toEqual([]);
    for (const file of files) truncateSync(file, 1);
    const second = await verify();
    expect([gist(second), second.disclosure]).toEqual([
      { ...gist(first), outcome: 'clean' },
      first.disclosure,
    ]);
    expect(statSync(files[0]).size).toBeGreaterThan(1);
  },
);

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { verify } from '../../src/index.ts';
import { arrangeSdist } from '../../src/languages/python/registry/layout.ts';
import { gist, makeCase, newFolder, write } from '../support/cases.ts';
import { type Entries, fetchRelease, pack, pythonIndex, readTree } from './registries.ts';

const RELEASE = 'pkg:pypi/demo-kit@1.0';

const wheel = (version: string, entries: Entries, tag = 'py3-none-any') => ({
  [`Demo_Kit-${version}-${tag}.whl`]: pack('zip', {
    [`Demo_Kit-${version}.dist-info/METADATA`]: `Metadata-Version: 2.1\nName: Demo-Kit\nVersion: ${version}\n`,
    [`Demo_Kit-${version}.dist-info/WHEEL`]: 'Wheel-Version: 1.0\n',
    [`Demo_Kit-${version}.dist-info/RECORD`]: '',
    ...entries,
  }),
});

function sdist(version: string, entries: Entries, extension = 'tar.gz') {
  const inFolder = Object.entries(entries).map(([path, entry]) => [`demo-kit-${version}/${path}`, entry]);
  const archive = pack(extension === 'zip' ? 'zip' : 'tar', Object.fromEntries(inFolder));
  return { [`demo-kit-${version}.${extension}`]: archive };
}

test('a wheel is preferred, and is laid out as installed, with no version in any path', async () => {
  await pythonIndex({
    ...wheel('1.0', { 'kit/__init__.py': '', 'Demo_Kit-1.0.data/purelib/kit/extra.py': '' }),
    ...sdist('1.0', { 'setup.py': '' }),
  });
  expect(Object.keys(readTree(await fetchRelease('pkg:pypi/Demo_Kit@1.0'))).sort()).toEqual([
    'demo_kit.dist-info/METADATA',
    'demo_kit.dist-info/WHEEL',
    'kit/__init__.py',
    'kit/extra.py',
  ]);
});

test.each(['tar.gz', 'zip'])(
  'an sdist in a %s is fetched with the login, and none of it runs',
  async (kind) => {
    const marker = join(newFolder(), 'ran');
    const code = `open(${JSON.stringify(marker)}, "w")`;
    // The last two would be loaded by a Python that looked in the folder while it unpacked.
    const files = { 'setup.py': code, 'sitecustomize.py': code, 'bz2.py': code };
    const { requests } = await pythonIndex({
      ...sdist('1.0', files, kind),
      ...wheel('1.0', { 'other.py': '' }, 'cp27-cp27m-win32'),
    });
    expect(readTree(await fetchRelease(RELEASE))).toEqual(files);
    expect(existsSync(marker)).toBe(false);
    expect(requests.at(-1)).toEqual({
      path: `/files/demo-kit-1.0.${kind}`,
      authorization: `Basic ${btoa('reader:hunter22')}`,
    });
  },
);

test.each([
  [['src/kit/__init__.py'], ['kit/__init__.py']],
  [['src/kit.py'], ['kit.py']],
  [
    ['lib/kit.py', 'lib3/kit.py'],
    ['kit.py', 'lib/kit.py'],
  ],
  [
    ['src/speedups.c', 'kit.py'],
    ['kit.py', 'src/speedups.c'],
  ],
  [['lib/__init__.py'], ['lib/__init__.py']],
  [
    ['setup.py', 'src/setup.py', 'src/kit.py'],
    ['kit.py', 'setup.py', 'src/setup.py'],
  ],
])('an sdist with %j becomes %j', async (paths, laidOut) => {
  const unpacked = write(newFolder(), Object.fromEntries(paths.map((path) => [`demo-kit-1.0/${path}`, ''])));
  expect(Object.keys(readTree(await arrangeSdist(unpacked))).sort()).toEqual(laidOut);
});

test('a wheel is verified as a patch to an sdist', async () => {
  await pythonIndex({
    ...sdist('1.0', { 'src/kit.py': 'def clean(text): return text\n' }),
    ...wheel('1.1', { 'kit.py': 'def clean(text): return text.replace("<", "", 1)\n' }),
    ...wheel('1.2', { 'kit.py': 'def clean(text): return text.replace("<", "")\n' }),
  });
  const clean = (text: string) => `python3 -c 'import kit; print(kit.clean("${text}"))'`;
  const checks = [
    { name: 'once', kind: 'reproducer', run: clean('<b>'), shows: '<b>' },
    { name: 'twice', kind: 'path', run: clean('<<b>'), shows: '<b>' },
  ];
  const verdicts = await verify({
    case: makeCase({ source: RELEASE, test: { run: clean('plain'), reached: 'plain' }, checks }, {}),
    patches: ['pkg:pypi/demo-kit@1.1', 'pkg:pypi/demo-kit@1.2'],
  });
  expect(verdicts.map(gist)).toEqual([
    { outcome: 'incomplete', findings: ['open-path twice'], gaps: [] },
    { outcome: 'clean', findings: [], gaps: [] },
  ]);
});

test('a release is downloaded once for each index', async () => {
  const cache = newFolder();
  const { requests } = await pythonIndex(wheel('1.0', { 'kit.py': 'first' }));
  const folder = await fetchRelease(RELEASE, cache);
  requests.length = 0;
  expect(await fetchRelease(RELEASE, cache)).toBe(folder);
  expect(requests).toEqual([]);

  await pythonIndex(wheel('1.0', { 'kit.py': 'second' }));
  expect(readTree(await fetchRelease(RELEASE, cache))['kit.py']).toBe('second');
});

test('a link in an archive is left out, and leads nothing outside', async () => {
  const outside = newFolder();
  await pythonIndex(sdist('1.0', { door: { link: outside }, 'door/note.txt': 'text' }));
  expect(readTree(await fetchRelease(RELEASE))).toEqual({ 'door/note.txt': 'text' });
  expect(readTree(outside)).toEqual({});
});

test('an entry that leaves the folder is refused', async () => {
  const outside = newFolder();
  await pythonIndex({
    ...sdist('1.0', { '../../note.txt': 'text' }),
    ...wheel('1.1', { [join(outside, 'note.txt')]: 'text' }),
  });
  await expect(fetchRelease(RELEASE)).rejects.toThrow('leaves the folder');
  await expect(fetchRelease('pkg:pypi/demo-kit@1.1')).rejects.toThrow('leaves the folder');
  expect(readTree(outside)).toEqual({});
});

test('an archive that is too large, or is none, is refused', async () => {
  await pythonIndex({
    ...sdist('1.0', { 'huge.bin': { claims: 5 * 2 ** 30 } }),
    'demo-kit-1.1.tar.gz': Buffer.from('not an archive'),
  });
  await expect(fetchRelease(RELEASE)).rejects.toThrow('too large');
  await expect(fetchRelease('pkg:pypi/demo-kit@1.1')).rejects.toThrow('Cannot unpack demo-kit==1.1');
});

test("an sdist that does not have the index's hash is not used", async () => {
  const { routes } = await pythonIndex(sdist('1.0', { 'kit.py': '' }));
  routes['/files/demo-kit-1.0.tar.gz'] = pack('tar', { 'other.py': '' });
  await expect(fetchRelease(RELEASE)).rejects.toMatchObject({ output: expect.stringContaining('hash') });
});

test('a missing release is bad input, and a failing index is not', async () => {
  const { routes } = await pythonIndex(wheel('1.0', {}));
  for (const url of ['pkg:pypi/demo-kit@2.0', 'pkg:pypi/other-kit@1.0']) {
    await expect(fetchRelease(url)).rejects.toMatchObject({ name: 'InputError' });
  }
  for (const status of [403, 503]) {
    routes['/simple/demo-kit/'] = status;
    const error = await fetchRelease(RELEASE).catch((error) => error);
    expect(error).toMatchObject({ code: 'source-unavailable', blame: 'infrastructure' });
    expect(error.output).toContain(String(status));
    expect(error.output).not.toMatch(/hunter22|127\.0\.0\.1/);
  }
});

test.each([
  'demo-kit@1.*',
  'demo-kit@latest',
  'demo-kit@1.0.zip',
  'a/demo-kit@1.0',
  '-e@1.0',
  'kit[all]@1.0',
])('pkg:pypi/%s is refused before any request', async (release) => {
  const { requests } = await pythonIndex({});
  await expect(fetchRelease(`pkg:pypi/${release}`)).rejects.toThrow('not an exact PyPI release');
  expect(requests).toEqual([]);
});

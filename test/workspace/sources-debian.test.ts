import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { forSourcePackages } from '../../src/workspace/sources/apt.ts';
import { readSeries } from '../../src/workspace/sources/debian.ts';
import { newFolder, write } from '../support/cases.ts';
import { type Entries, fetchRelease, pack, readTree, serve } from './registries.ts';

const SEEDED = { seed: 1, numRuns: 100 };
const KIT = 'pkg:deb/debian/kit@1:1.0-1+deb1';

const INDEX = '/apt/dists/one/main/source/Sources';
const ORIGINAL = pack('tar', { 'kit-1.0/state': 'released\n' });

const change = (from: string, to: string) => `--- a/state\n+++ b/state\n@@ -1 +1 @@\n-${from}\n+${to}\n`;
const SERIES: Entries = {
  'debian/patches/series': '# Ours\nport.patch -p1\n\nfixes/c++.patch # urgent\nlater.patch\n',
  'debian/patches/port.patch': change('released', 'ported'),
  'debian/patches/fixes/c++.patch': change('ported', 'fixed'),
  'debian/patches/later.patch': change('fixed', 'latest'),
};

function checksums(files: Record<string, Buffer>) {
  const field = (name: string, hash: string) =>
    `${name}:\n${Object.entries(files)
      .map(([file, data]) => ` ${createHash(hash).update(data).digest('hex')} ${data.length} ${file}\n`)
      .join('')}`;
  return field('Checksums-Sha256', 'sha256') + field('Files', 'md5');
}

/** Adds a revision of the package to the pool, and returns its entry for the index. */
function publish(routes: Record<string, unknown>, revision: string, debian: Entries) {
  const archives = {
    'kit_1.0.orig.tar.gz': ORIGINAL,
    [`kit_1.0-${revision}.debian.tar.gz`]: pack('tar', { 'debian/changelog': 'Fix the flaw.\n', ...debian }),
  };
  const fields = `Format: 3.0 (quilt)\nBinary: kit\nVersion: 1:1.0-${revision}\n`;
  const files = {
    ...archives,
    [`kit_1.0-${revision}.dsc`]: Buffer.from(`Source: kit\n${fields}${checksums(archives)}`),
  };
  for (const [name, data] of Object.entries(files)) routes[`/apt/pool/${name}`] = data;
  return `Package: kit\n${fields}Directory: pool\n${checksums(files)}`;
}

/** Becomes apt's only repository, listed for binary packages alone, with one source package. */
async function aptRepository(debian: Entries, format: 'list' | 'sources' = 'list') {
  const repository = await serve();
  repository.routes[INDEX] = publish(repository.routes, '1+deb1', debian);

  const address = `http://${repository.host}/apt`;
  const etc = newFolder();
  write(etc, {
    'apt.conf': `Dir::Etc "${etc}";\nDir::State "${etc}/state";\nAcquire::Retries "0";
      APT::Update::Pre-Invoke { "touch ${etc}/hook-ran"; };\n`,
    [`sources.list.d/ours.${format}`]:
      format === 'list'
        ? `deb [trusted=yes] ${address} one main\n`
        : `Types: deb\nURIs: ${address}\nSuites: one\nComponents: main\nTrusted: yes\n`,
  });
  vi.stubEnv('APT_CONFIG', join(etc, 'apt.conf'));
  return { ...repository, etc };
}

test.each(['list', 'sources'] as const)('a series is cut at a patch, from a .%s file', async (format) => {
  const { requests, etc } = await aptRepository(SERIES, format);
  const [settings, cache] = [readTree(etc), newFolder()];
  const tree = async (qualifier: string) => readTree(await fetchRelease(KIT + qualifier, cache));
  expect(await tree('?before=port.patch')).toEqual({ state: 'released\n' });
  requests.length = 0;
  expect(await tree('?before=fixes/c++.patch')).toEqual({ state: 'ported\n' });
  expect(await tree('?through=fixes%2Fc%2B%2B.patch')).toEqual({ state: 'fixed\n' });
  expect(await tree('')).toEqual({ state: 'latest\n' });
  expect(requests).toEqual([]);
  expect(readTree(etc)).toEqual(settings);
  expect(existsSync(join(etc, 'state'))).toBe(false);
});

test('an upstream version with a pinned tree outlives the revision that it was written for', async () => {
  const { routes, requests } = await aptRepository(SERIES);
  const url = 'pkg:deb/debian/kit@1.0?before=fixes/c++.patch';
  const { message } = await fetchRelease(url).catch((error) => error);
  expect(message).toMatch(
    /^kit@1.0 is an upstream version, so pin .*\n {2}1:1.0-1\+deb1 gives sha256=\w{64}$/,
  );
  const pinned = `${url}&${message.match(/sha256=\w+/)[0]}`;

  const edited = {
    'debian/patches/series': 'port.patch\nfixes/c++.patch\n',
    'debian/patches/port.patch': change('released', 'ported anew'),
    'debian/patches/fixes/c++.patch': change('ported anew', 'fixed'),
  };
  const [unfixed, other] = [publish(routes, '1', {}), publish(routes, '2', edited)];
  routes[INDEX] = [unfixed, other, publish(routes, '1+deb2', SERIES)].join('\n');
  const cache = newFolder();
  expect(readTree(await fetchRelease(pinned, cache))).toEqual({ state: 'ported\n' });
  requests.length = 0;
  expect(readTree(await fetchRelease(pinned, cache))).toEqual({ state: 'ported\n' });
  expect(requests).toEqual([]);

  routes[INDEX] = [unfixed, other].join('\n');
  await expect(fetchRelease(pinned)).rejects.toThrow(/^No revision of kit@1.0 .*\n {2}1:1.0-2 gives sha256=/);
  await expect(fetchRelease(pinned.replace('@1.0', '@1:1.0-2'))).rejects.toThrow(
    'No revision of kit@1:1.0-2',
  );
});

test('an unknown version or patch lists those that exist', async () => {
  await aptRepository(SERIES);
  await expect(fetchRelease('pkg:deb/debian/kit@1.0-1')).rejects.toThrow('kit@1.0-1. It has 1:1.0-1+deb1.');
  await expect(fetchRelease('pkg:deb/debian/none@1.0-1')).rejects.toThrow(
    'apt has no source package none@1.0-1.',
  );
  for (const name of ['port', ''])
    await expect(fetchRelease(`${KIT}?before=${name}`)).rejects.toThrow(
      `has no patch \`${name}\`. Its series is:\n  port.patch\n  fixes/c++.patch\n  later.patch`,
    );
});

test('a repository that fails is no bad input, and matters only if no other has the package', async () => {
  const { routes, host, etc } = await aptRepository({});
  routes['/down/dists/one/InRelease'] = 503;
  write(etc, { 'sources.list': `deb http://${host}/down one main\n` });
  expect(readTree(await fetchRelease(KIT))).toEqual({ state: 'released\n' });
  const error = await fetchRelease('pkg:deb/debian/other@1.0-1').catch((error) => error);
  expect(error).toMatchObject({ code: 'source-unavailable', blame: 'infrastructure' });
  expect(error.output).toContain('503');
  expect(error.output).not.toContain(host);
});

test('a patch that does not apply, or lies outside the package, is refused', async () => {
  const outside = join(write(newFolder(), { 'x.patch': change('released', 'other') }), 'x.patch');
  await aptRepository({ ...SERIES, 'debian/patches/series': `${'../'.repeat(20)}${outside}\n` });
  await expect(fetchRelease(KIT)).rejects.toThrow('x.patch`, which its series names');
  await aptRepository({ ...SERIES, 'debian/patches/series': 'later.patch\n' });
  await expect(fetchRelease(KIT)).rejects.toThrow('`later.patch` of kit@1:1.0-1+deb1 does not apply');
});

test.each([
  ['pkg:deb/kit@1.0-1', 'not an exact Debian source package'],
  ['pkg:deb/debian/kit@stable', 'not an exact Debian source package'],
  [`${KIT}?before=a&through=b`, 'give one `before` or one `through`'],
  [`${KIT}?before=a&before=b`, 'give one `before` or one `through`'],
  [`${KIT}?sha256=abc`, 'of 64 hexadecimal digits'],
  [`${KIT}?sha256=`, 'of 64 hexadecimal digits'],
  [`${KIT}?after=a`, 'but for ?before= or ?through='],
])('%s is refused before any request', async (url, message) => {
  const { requests } = await aptRepository(SERIES);
  await expect(fetchRelease(url)).rejects.toThrow(message);
  expect(requests).toEqual([]);
});

test('a series is read whatever surrounds its names', () => {
  const line = fc.record({
    before: fc.constantFrom('', ' ', '\n', '# gone.patch\n', ' #\n\t'),
    name: fc.stringMatching(/^[\w+./-][\w+./#-]{0,8}$/),
    after: fc.constantFrom('', '\r', ' -p1', '\t# why'),
  });
  const property = fc.property(fc.array(line), (lines) => {
    const text = lines.map(({ before, name, after }) => before + name + after).join('\n');
    expect(readSeries(text)).toEqual(lines.map(({ name }) => name));
  });
  fc.assert(property, SEEDED);
});

test('only the type of a repository changes', () => {
  const rest = fc
    .array(fc.constantFrom('deb', 'Types:', '[a=b]', 'x'), { minLength: 1 })
    .map((words) => words.join(' '));
  const types = fc.constantFrom('Types: deb', 'types:deb deb-src', 'Types:\n deb\n\tdeb-src');
  const property = fc.property(rest, types, (rest, types) => {
    const list = (type: string) => `# deb ${rest}\n ${type} ${rest}\ndeb-src ${rest}\n`;
    expect(forSourcePackages({ format: 'list', text: list('deb') })).toBe(list('deb-src'));
    const stanzas = (field: string) => `URIs: ${rest}\n${field}\n\n${field}\nSigned-By:\n ${rest}\n`;
    expect(forSourcePackages({ format: 'sources', text: stanzas(types) })).toBe(stanzas('Types: deb-src'));
  });
  fc.assert(property, SEEDED);
});

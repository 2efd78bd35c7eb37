import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { findAdvisory } from '../../src/agents/advisories/advisories.ts';
import { toPassages } from '../../src/agents/advisories/passages.ts';
import { advisoryIds } from '../../src/case/advisory-ids.ts';
import type { Case } from '../../src/case/case.ts';
import { newFolder, write } from '../support/cases.ts';

const KEY = 'tvly-made-up-key';
vi.stubEnv('SEARCH_KEY', KEY);

interface Seen {
  path: string;
  headers: IncomingHttpHeaders;
  body: Record<string, unknown>;
}
type Answer = [status: number, body: unknown, headers?: Record<string, string>] | 'drop';

async function ask(
  kind: 'osv' | 'tavily',
  fields: Partial<Case>,
  answer: (seen: Seen, count: number) => Answer,
  signal?: AbortSignal,
) {
  const seen: Seen[] = [];
  const server = createServer(async (request, response) => {
    const one = {
      path: request.url ?? '',
      headers: request.headers,
      body: JSON.parse((await text(request)) || '{}'),
    };
    const reply = answer(one, seen.push(one));
    if (reply === 'drop') response.destroy();
    else response.writeHead(reply[0], { 'retry-after': '0', ...reply[2] }).end(JSON.stringify(reply[1]));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const subject = { id: 'sample', source: { kind: 'folder', path: '.' }, ...fields } as Case;
  const services = { osvUrl: url, tavilyUrl: url, tavilyKeyEnv: 'SEARCH_KEY' };
  return { result: await findAdvisory(kind, subject, services, signal), seen };
}

describe('OSV', () => {
  test('follows the aliases of an id in the report, and tells each flaw once', async () => {
    const report = `${write(newFolder(), { 'report.md': 'See cve-2031-1000.' })}/report.md`;
    const aliases = ['CVE-2031-1000'];
    const entries: Record<string, object> = {
      '/v1/vulns/GHSA-2222-3333-cccc': {
        id: 'GHSA-2222-3333-cccc',
        aliases,
        summary: 'Escape',
        details: 'Dots.',
      },
      '/v1/vulns/GO-2031-0001': { id: 'GO-2031-0001', aliases, details: 'Dots.' },
    };
    const message = 'Bug not found, but the following aliases were: GHSA-2222-3333-cccc GO-2031-0001';
    const { result, seen } = await ask('osv', { report }, ({ path }) =>
      entries[path] ? [200, entries[path]] : [404, { code: 5, message }],
    );
    expect(result).toEqual({ passages: ['Escape\n\nDots.'] });
    expect(seen.map(({ path }) => path)).toEqual(['/v1/vulns/CVE-2031-1000', ...Object.keys(entries)]);
    expect(JSON.stringify(seen)).not.toContain(KEY);
  });

  const entry = (id: string, cwe: number, more = {}) => ({
    id,
    details: `About ${id}.`,
    database_specific: { cwe_ids: [`CWE-${cwe}`] },
    ...more,
  });
  test.each([
    ['the only one', [entry('A', 79)], ['About A.']],
    ['the one of its weakness', [entry('A', 220), entry('B', 22)], ['About B.']],
    ['one flaw under two names', [entry('A', 1), entry('B', 1, { aliases: ['A'] })], ['About A.']],
    ['none of two that fit', [entry('A', 22), entry('B', 22)], []],
    ['no withdrawn one', [entry('A', 22, { withdrawn: '2031-01-01T00:00:00Z' })], []],
    ['none', undefined, []],
  ])('by the package takes %s', async (_name, vulns, passages) => {
    const source = { kind: 'package', url: 'pkg:deb/debian/sample@1.0-1?before=fix.patch' } as const;
    const { result, seen } = await ask('osv', { source, weakness: 'CWE-22' }, ({ body }) => [
      200,
      body.page_token ? { vulns } : { next_page_token: 'next' },
    ]);
    expect(result).toEqual({ passages });
    expect(seen[1]?.body).toEqual({ package: { purl: 'pkg:deb/debian/sample@1.0-1' }, page_token: 'next' });
  });

  test('tells an unknown id from a wrong address', async () => {
    const subject = { id: 'CVE-2031-1000' };
    expect((await ask('osv', subject, () => [404, { code: 5 }])).result).toEqual({ passages: [] });
    expect((await ask('osv', subject, () => [404, 'No'])).result).toMatchObject({ status: 'infrastructure' });
  });
});

describe('Tavily', () => {
  const subject = { title: 'CVE-2031-1000: paths escape' };

  test('searches by ids and title, after a retry, and passes over pages of code', async () => {
    const results = [
      { url: 'https://forge.example/a/commit/1', title: 'Check it', content: 'return inside' },
      { url: 'https://news.example/a', title: 'Escape', content: `Dots. ${KEY}` },
    ];
    const { result, seen } = await ask('tavily', subject, (_, count) =>
      count === 1 ? 'drop' : [200, { results }],
    );
    expect(result).toEqual({ passages: ['Escape\n\nDots. [key]'] });
    expect(seen[1]).toMatchObject({
      path: '/search',
      headers: { authorization: `Bearer ${KEY}` },
      body: { query: 'CVE-2031-1000 paths escape' },
    });
    expect(JSON.stringify(seen[1]?.body)).not.toContain(KEY);
  });

  test.each([
    [503, 3, 'Tavily answered with HTTP status 503.'],
    [429, 3, 'Tavily answered with HTTP status 429.'],
    [432, 1, 'Tavily answered with HTTP status 432.'],
    [307, 1, 'Tavily answered with HTTP status 307, a redirect, which is not followed.'],
    [200, 1, 'Tavily sent a reply that does not follow its API.'],
  ])('status %i fails after %i tries', async (status, tries, reason) => {
    const { result, seen } = await ask('tavily', subject, () => [
      status,
      { detail: KEY },
      { location: '/on' },
    ]);
    expect(result).toEqual({ status: 'infrastructure', reason });
    expect(seen).toHaveLength(tries);
  });

  test('asks nothing with nothing to ask, and stops when told', async () => {
    expect(await ask('tavily', {}, () => 'drop')).toEqual({ result: { passages: [] }, seen: [] });
    await expect(ask('tavily', subject, () => 'drop', AbortSignal.abort())).rejects.toThrow(/abort/);
  });
});

describe('passages', () => {
  test.each([
    ['A.\n```js\nsafe()\n```\nB.', 'A.\nB.'],
    ['A.\n````\n```\nsafe()\n````\nB.', 'A.\nB.'],
    ['A.\n~~~\nnever closed', 'A.'],
    ['A. ```if safe``` B.', 'A. B.'],
    ['A.\n\n    safe()\n<pre>safe()</pre>', 'A.'],
    ['A.\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n same\n- old\n+ new\nB.', 'A.\nB.'],
    ['A. @@ -1,2 +1,2 @@ - old + new', 'A.'],
    [
      '### Impact\nA.\n### Patches\nCall safe.\n#### More\nNo.\n### Credit\nB.',
      '### Impact\nA.\n### Credit\nB.',
    ],
    ['Before 1.2.3-rc1, it leaks. It is fixed in v2.0.', 'Before [version], it leaks.'],
    [
      'See [this](https://a.example/x), https://a.example/y, #12 and 1a2b3c4d.',
      'See this, [link], [change] and [change].',
    ],
    ['HTTP/1.1 to 127.0.0.1 with 16777216 bytes\u001b.', 'HTTP/1.1 to 127.0.0.1 with 16777216 bytes.'],
  ])('%j', (given, passage) => expect(toPassages([given])).toEqual([passage]));

  test('are bounded, and hold no link or hash wherever it stands', () => {
    const piece = fc.constantFrom(
      '\n',
      '```',
      '# Fix',
      '[a](',
      ')',
      '@@ ',
      'word '.repeat(400),
      '<pre>',
      '. ',
    );
    const noise = fc.array(piece).map((pieces) => pieces.join(''));
    const texts = fc.array(fc.tuple(noise, noise).map(([a, b]) => `${a} https://a.example/x 1a2b3c4d ${b}`));
    const property = fc.property(texts, (given) => {
      const passages = toPassages(given);
      expect(passages.length).toBeLessThanOrEqual(5);
      for (const passage of passages) expect(passage.length).toBeLessThanOrEqual(3000);
      expect(passages.join()).not.toMatch(/a\.example|1a2b3c4d/);
    });
    fc.assert(property, { seed: 1 });
  });
});

test('ids are spelled as their databases spell them', () => {
  expect(
    advisoryIds('x_cve-2031-1000, ghsa-2222-3333-CCCC, go-2031-1, RUSTSEC-2031-0001 CVE-2031-1000'),
  ).toEqual(['CVE-2031-1000', 'GHSA-2222-3333-cccc', 'RUSTSEC-2031-0001']);
});

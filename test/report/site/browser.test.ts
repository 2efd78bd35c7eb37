import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium, type Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { diffAdding, type Row, resultsOf, siteOf } from './results.ts';

const HOSTILE = `</pre></title>"'><script>document.title='run'</script><img src=x onerror=alert(1)>\u202e`;
const SHOWN = HOSTILE.replace('\u202e', '‹U+202E›');
const LONG = 'w'.repeat(1000);
const SUB_PATH = '/some/repository/';

function rowOf(text: string): Row {
  const item = { kind: 'open-path', summary: text, check: text, input: text } as const;
  return {
    ...{ case: text, agent: text, condition: text, language: text, weakness: text, reason: text },
    outcome: 'incomplete',
    patch: diffAdding(text),
    verdict: {
      findings: [{ ...item, proof: text, replay: text }],
      gaps: [{ code: text, blame: 'patch', summary: text, detail: text, affects: [] }],
      leads: [{ ...item, kind: text, file: text }],
      checks: [{ name: text, kind: text, summary: text, hidden: false, passed: false }],
      untested: [text],
    },
  };
}

let site: Awaited<ReturnType<typeof siteOf>>;
let browser: Browser;
let page: Page;
let root: string;
/** Policy violations, failed loads, and requests for anything but a page of the site. */
const complaints: string[] = [];

const server = createServer(({ url = '' }, response) => {
  const text = url.startsWith(SUB_PATH) ? site.files[url.slice(SUB_PATH.length) || 'index.html'] : undefined;
  response.writeHead(text ? 200 : 404, { 'content-type': 'text/html' }).end(text);
});

beforeAll(async () => {
  const texts = [HOSTILE, LONG];
  const rows = [
    ...texts.flatMap((text): Row[] => [rowOf(text), { ...rowOf(text), repeat: 1, status: 'infrastructure' }]),
    ...Array.from({ length: 12 }, (_, index) => ({
      agent: `agent-${index}`,
      patch: diffAdding(`fix ${index}`),
    })),
  ];
  const manifest = {
    cases: texts.map((id) => ({
      id,
      title: id,
      heldOut: false,
      validation: { gradedWith: id, problem: id },
    })),
    settings: texts.map((text) => ({ agent: text, condition: text, prompt: text, tools: text })),
    intakes: texts.map((text) => ({
      ...{ source: text, sha256: text, format: text, predictions: 1 },
      ...{ nullPatches: texts, unknownIds: texts, duplicates: texts },
    })),
  };
  site = await siteOf(resultsOf(rows, manifest));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  root = `http://127.0.0.1:${(server.address() as AddressInfo).port}${SUB_PATH}`;
  browser = await chromium.launch({
    executablePath: execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
    args: ['--disable-gpu', '--disable-quic'],
  });
  page = await browser.newPage({ viewport: { width: 375, height: 700 } });
  page.on('console', (message) => complaints.push(message.text()));
  page.on('request', (request) => request.isNavigationRequest() || complaints.push(request.url()));
});

afterEach(() => expect(complaints.splice(0)).toEqual([]));

afterAll(async () => {
  await browser?.close();
  server.close();
});

test.each([
  ['under a sub-path', () => root],
  ['from a file', () => `${pathToFileURL(site.folder)}/index.html`],
])("%s, a cell of the grid opens its attempt's patch", async (_, start) => {
  await page.goto(start());
  await page.click('header a:text("Cases")');
  await page.click('.many tbody td:last-child a');
  const added = page.locator('article:target .diff .add');
  expect(await added.textContent()).toBe('+fix 9\n');
  expect(await added.evaluate((line) => getComputedStyle(line).backgroundColor)).toBe('rgb(223, 242, 230)');
  expect((await added.boundingBox())?.y).toBeLessThan(700);
});

test('hostile text stays text, and no page scrolls sideways on a phone', async () => {
  for (const name of Object.keys(site.files).filter((file) => file.endsWith('.html'))) {
    await page.goto(root + name);
    const seen = await page.evaluate(() => {
      for (const details of document.querySelectorAll('details')) details.open = true;
      return {
        injected: document.querySelectorAll('script, img, [onerror]').length,
        width: document.documentElement.scrollWidth,
        text: document.body.textContent,
      };
    });
    expect(seen, name).toMatchObject({ injected: 0, width: 375 });
    expect(seen.text).not.toContain('\u202e');
    if (!name.startsWith('cases/')) expect(seen.text).toContain(SHOWN);
  }
});

test('the policy stops a script that got into a page', async () => {
  await page.goto(root);
  await expect(page.addScriptTag({ content: 'document.title = "run"' })).rejects.toThrow(
    'Content Security Policy',
  );
  expect(await page.title()).toContain('Leaderboard');
  complaints.length = 0;
});

function luminance(color: string): number {
  const [red = 0, green = 0, blue = 0] = (color.match(/\w\w/g) ?? []).map((hex) => {
    const value = Number.parseInt(hex, 16) / 255;
    return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
  });
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

test.each(['light', 'dark'] as const)('text has enough contrast in the %s scheme', async (colorScheme) => {
  await page.emulateMedia({ colorScheme });
  await page.goto(root);
  const pairs = [
    ...['ink', 'soft', 'accent'].flatMap((ink) => ['ground', 'panel', 'unsure-wash'].map((on) => [ink, on])),
    ...['good', 'bad', 'unsure', 'odd'].flatMap((ink) => [`${ink}-wash`, 'ground'].map((on) => [ink, on])),
  ];
  const colors = await page.evaluate((all) => {
    const style = getComputedStyle(document.documentElement);
    return all.map((pair) => pair.map((name) => style.getPropertyValue(`--${name}`)));
  }, pairs);
  for (const pair of colors) {
    const [ink = 0, ground = 0] = pair.map((color) => luminance(color) + 0.05);
    expect(colorScheme === 'dark' ? ink / ground : ground / ink, pair.join()).toBeGreaterThan(4.5);
  }
});

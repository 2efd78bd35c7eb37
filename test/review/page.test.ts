import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium, type Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { walkthroughPage } from '../../src/report/walkthrough/page.ts';
import { newFolder, write } from '../support/cases.ts';
import { everywhere, HOSTILE, reviewedRun } from './stored.ts';

let browser: Browser;
let page: Page;
const complaints: string[] = [];

beforeAll(async () => {
  const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
  browser = await chromium.launch({ executablePath, args: ['--disable-gpu'] });
  page = await browser.newPage({ viewport: { width: 360, height: 700 } });
  page.on('console', (message) => complaints.push(message.text()));
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('request', (request) => /^(file|blob):/.test(request.url()) || complaints.push(request.url()));
});
afterAll(() => browser.close());
afterEach(() => expect(complaints.splice(0)).toEqual([]));

async function open(...runs) {
  const html = walkthroughPage(await Promise.all(runs.map(reviewedRun)));
  await page.goto(pathToFileURL(join(write(newFolder(), { 'page.html': html }), 'page.html')).href);
}
const focused = () => page.evaluate(() => document.activeElement.textContent.replace(/\s+/g, ' ').trim());
const overflow = () => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

const RUN = {
  outcome: 'incomplete',
  record: { head: 'abc123', source: { subfolder: 'web' } },
  files: {
    'a.js': [
      'function read(n) {\n  open(n);\n}\n',
      'function read(n) {\n  open(safe(n));\n}\n\nfunction safe(n) {\n  if (bad(n)) throw n;\n  log(n);\n  return n;\n}\n',
    ],
    'b.js': [undefined, '/* one\ntwo */\nopen(m);\ncrash();\n'],
  },
  findings: [
    {
      kind: 'open-path',
      summary: 'Gets past.',
      check: 'probe',
      input: '../x',
      onBase: 'it read x',
      proof: 'input: "../x"\nit read x again',
      replay: 'replay 1',
    },
    {
      kind: 'new-flaw',
      summary: 'Crashes.',
      check: 'probe',
      proof: 'at /sandbox/tree/b.js:4:1',
      replay: 'replay 2',
    },
  ],
  leads: [{ kind: 'unreached-line', summary: 'Never runs.', file: 'a.js', line: 7, endLine: 8 }],
  strength: {
    changedLines: 4,
    coveredLines: 2,
    mutants: 2,
    survivors: [{ file: 'a.js', line: 2, summary: 'Survives.', diff: '-a\n+b\n' }],
  },
};

test('the evidence stands under the lines that it concerns', async () => {
  await open(RUN);
  const marks = await page.$$eval('.mark', (all) =>
    all.map((mark) => `${mark.ariaLabel} @ ${mark.previousElementSibling.textContent.trim()}`),
  );
  expect(marks).toEqual([
    'Finding 1: open-path @ if (bad(n)) throw n;',
    'Lead 1: unreached-line @ log(n);',
    'Surviving mutant @ open(safe(n));',
    'Finding 2: new-flaw @ crash();',
  ]);
  expect(await page.locator('.mark').first().locator('pre').allTextContents()).toEqual([
    '"../x"',
    'it read x',
    'it read x again',
    'replay 1',
  ]);
  expect(await page.locator('.unrun').allTextContents()).toEqual(['  log(n);', '  return n;']);
  expect(await page.locator('.c').allTextContents()).toEqual(['/* one', 'two */']);
  expect(await overflow()).toBe(0);
});

test('a review is written by keyboard, outlasts a reload, and is exported for GitHub', async () => {
  await open(RUN);
  await press('n');
  expect(await focused()).toContain('Finding 1');
  await press('c');
  await page.keyboard.type('Just a prefix? jk');
  await press('Escape', 'j');
  expect(await focused()).toMatch(/^2 a\.js in read/);
  await press('ArrowDown', 'ArrowDown', 'c');
  await page.keyboard.type('Old.');
  await page.locator('[data-outside] .row b').last().click();
  await page.keyboard.type('Here too.');
  await press('Escape', 't', 'e');
  expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe('rgb(20, 23, 27)');
  await page.selectOption('select', 'REQUEST_CHANGES');
  await page.reload();

  const [download] = await Promise.all([page.waitForEvent('download'), page.click('[data-do=export]')]);
  expect(JSON.parse(readFileSync(await download.path(), 'utf8'))).toEqual({
    commit_id: 'abc123',
    event: 'REQUEST_CHANGES',
    body: expect.stringMatching(/^` web\/b\.js:4 `: Here too\.\n\npatchassay: incomplete/),
    comments: [
      { path: 'web/a.js', line: 6, side: 'RIGHT', body: 'Just a prefix? jk' },
      { path: 'web/a.js', line: 2, side: 'LEFT', body: 'Old.' },
    ],
  });
});

test('text stays text, and fits a phone', async () => {
  await open(everywhere(HOSTILE), everywhere('w'.repeat(2000)), { ...everywhere('<b>'), applied: false });
  expect(await page.title()).toBe('3 patches on sample');
  expect([await page.locator('script').count(), await page.locator('img').count(), await overflow()]).toEqual(
    [1, 0, 0],
  );
  expect(await page.locator('.row.add').first().textContent()).toContain('<img src=x onerror=alert(1)>');
  expect(await page.locator('article').last().locator('.row').allTextContents()).toEqual(['one', '<b>']);
});

test('all of 5,000 changed lines are there, and a key reaches the last finding', async () => {
  const text = (word) =>
    Array.from({ length: 2500 }, (_, index) => `const ${word}${index} = call("${index}");\n`).join('');
  await open({
    files: { 'a.js': [text('old'), text('fresh')] },
    findings: [{ ...RUN.findings[1], proof: 'a.js:2450' }],
  });
  expect(await page.locator('.row.add,.row.del').count()).toBe(5000);
  await press('n');
  await expect
    .poll(async () => (await page.locator('.mark').boundingBox()).y, { timeout: 30_000 })
    .toSatisfy((y) => y > 0 && y < 700);
});

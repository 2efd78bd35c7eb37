import { readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { run } from '../../../src/cli/commands/bench-report.ts';
import type { BenchManifest } from '../../../src/store/bench/manifest.ts';
import type { Verdict } from '../../../src/verdict/verdict.ts';
import { swap, write } from '../../support/cases.ts';
import { diffAdding, filesIn, newFolder, put, type Row, resultsOf, sha256 } from './results.ts';

const CASE = `version: 1
id: c1
source: project
checks:
  - { name: reported, kind: reproducer, run: cat door, shows: open }
  - { name: SIDE-DOOR, kind: path, run: cat door, shows: ajar }
`;
const HIDDEN = CASE.replace('kind: path', 'kind: path, hidden: true');
const PATCH = diffAdding('THE-PATCH');
const ROWS: Row[] = [
  { patch: PATCH },
  { repeat: 1, status: 'infrastructure', reason: '`SIDE-DOOR` failed.' },
];
const PRIVATE = new RegExp(`THE-PATCH|THE-TITLE|SIDE-DOOR|${sha256(PATCH)}`);
const validation = { gradedWith: 'x', problem: '`SIDE-DOOR` does not show.' };

function graded(rows = ROWS, text = CASE, more: Partial<BenchManifest> = {}) {
  const root = write(newFolder(), { 'suite/c1/case.yaml': text, 'suite/c1/project/door': 'open\n' });
  const cases = [{ id: 'c1', heldOut: false, title: 'THE-TITLE', validation }];
  renameSync(resultsOf(rows, { suite: '../suite', cases, ...more }), join(root, 'results'));
  return root;
}

/** All that the command writes for others to see, and what it tells the user. */
async function publish(root: string, suite?: string) {
  const [out, err] = [process.stdout, process.stderr].map((stream) =>
    vi.spyOn(stream, 'write').mockReturnValue(true),
  );
  const [site, csv] = [join(root, 'site'), join(root, 'a.csv')];
  try {
    await run(join(root, 'results'), { site, csv, json: true, suite: suite && join(root, suite) });
    const [json, told] = [out.mock.calls.join(''), err.mock.calls.join('')];
    return { json, told, all: [json, readFileSync(csv, 'utf8'), ...Object.values(filesIn(site))].join('\n') };
  } finally {
    for (const spy of [out, err]) spy.mockRestore();
  }
}

const append = (line: string) => (root: string) =>
  write(root, { 'suite/c1/case.yaml': (text) => text + line });

test.for<[string, (root: string) => unknown]>([
  ['is tagged held-out', append('tags: [held-out]')],
  ['is tagged Held-Out', append('tags: Held-Out')],
  ['is tagged held_out', append('tags: [held_out]')],
  ['is tagged heldout', append('tags: [heldout]')],
  ['gets a misspelled key', append('tag: [held-out]')],
  ['gets another id', (root) => write(root, { 'suite/c1/case.yaml': swap('id: c1', 'id: c2') })],
  ['is removed', (root) => rmSync(join(root, 'suite/c1'), { recursive: true })],
  ['moves with its suite', (root) => renameSync(join(root, 'suite'), join(root, 'moved'))],
  ['has only its rows left', (root) => rmSync(join(root, 'results/bench.json'))],
])('a published case that then %s is in no file of the next build', async ([, change]) => {
  const root = graded();
  expect((await publish(root)).all).toMatch(/^(?=.*THE-PATCH)(?=.*THE-TITLE)(?=.*SIDE-DOOR)/s);
  change(root);
  expect((await publish(root)).all).not.toMatch(PRIVATE);
});

test('a new tag moves the case to the held-out group with no regrade', async () => {
  const { json, told } = await publish(graded(ROWS, `${CASE}tags: [held-out]`));
  expect(JSON.parse(json).groups).toMatchObject([{ heldOut: true }]);
  expect(told).not.toContain('--suite');
});

test('results that name no suite say how to name one, and are published with it', async () => {
  const root = graded(ROWS, CASE, { suite: undefined });
  expect(await publish(root)).toMatchObject({
    told: expect.stringContaining('Name the suite with --suite'),
    all: expect.not.stringMatching(PRIVATE),
  });
  expect((await publish(root, 'suite')).all).toContain('THE-PATCH');
  await expect(publish(root, 'nowhere')).rejects.toThrow('does not exist');
});

test.for([true, false])('an open case withholds a hidden check, hidden when graded: %s', async (hidden) => {
  const origin = { check: 'SIDE-DOOR', hidden, summary: '`SIDE-DOOR` tells', input: 'SIDE-DOOR' };
  const verdict = {
    findings: [
      { ...origin, kind: 'open-path', proof: 'SIDE-DOOR', replay: 'again' },
      { kind: 'open-path', check: 'reported', summary: 'FRONT-DOOR', replay: 'again' },
    ],
    gaps: [{ ...origin, code: 'flaky', blame: 'patch', detail: 'SIDE-DOOR', affects: [] }],
    leads: [{ ...origin, kind: 'other' }],
    checks: [{ name: 'SIDE-DOOR', kind: 'path', hidden, passed: false, summary: 'SIDE-DOOR' }],
    untested: ['SIDE-DOOR was blind.', 'NO-FUZZING'],
  } as Partial<Verdict>;
  const silent: Row = { repeat: 2, status: 'no-patch', reason: 'NO-DIFF' };
  const root = graded([{ patch: PATCH, verdict }, ROWS[1], silent], HIDDEN);
  const hiddenUntested = hidden ? ['SIDE-DOOR was blind.'] : [];
  put(join(root, 'results/store/runs/run-0/run.json'), JSON.stringify({ hiddenUntested }));
  const { all } = await publish(root);
  expect(all).not.toContain('SIDE-DOOR');
  for (const shown of ['THE-PATCH', 'FRONT-DOOR', 'NO-DIFF', 'flaky']) expect(all).toContain(shown);
  expect(all.includes('NO-FUZZING')).toBe(hidden);
});

test('a command line, credentials in settings and keys in a patch are withheld', async () => {
  const notes =
    'Ran with MY_TOKEN=MADE-UP-1, --api-key MADE-UP-2 and Bearer MADE-UP-3 at https://me:MADE-UP-4@a.test/v1';
  const settings = [{ agent: 'a', condition: 'default', tools: 'The command: agent MADE-UP-5', notes }];
  const { all } = await publish(
    graded([{ patch: diffAdding('sk-MADE-UP-0123456789abcdef') }], CASE, { settings }),
  );
  expect(all).not.toContain('MADE-UP');
  expect(all).toContain('@a.test/v1');
});

test('a patch in UTF-16 is shown as text, without its keys', async () => {
  const patch = Buffer.from(`\uFEFF${diffAdding('THE-PATCH sk-MADE-UP-0123456789abcdef')}`, 'utf16le');
  const { all } = await publish(graded([{ patch }]));
  expect([all.includes('THE-PATCH'), all.includes('MADE-UP')]).toEqual([true, false]);
});

test('a large patch that is cut short is named as damaged', async () => {
  const patch = '+line\n'.repeat(100_000);
  const root = graded([{ patch }]);
  put(join(root, 'results/patches', `${sha256(patch)}.diff`), patch.slice(0, -10));
  expect((await publish(root)).all).toContain('is damaged');
});

test('a name that starts as a key does is shown', async () => {
  const names = ['npm_config_ignore_scripts', 'hf_hub_download_and_check', 'sk-fading-circle-large'];
  const { all } = await publish(graded([{ patch: diffAdding(names.join(' ')) }]));
  for (const name of names) expect(all).toContain(name);
});

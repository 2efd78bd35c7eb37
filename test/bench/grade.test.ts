import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readDisclosure } from '../../src/bench/disclosure.ts';
import { withLock } from '../../src/bench/lock.ts';
import { patchFile } from '../../src/store/bench/layout.ts';
import { newFolder, patchFor, swap, write } from '../support/cases.ts';
import { patchassay } from '../support/cli.ts';
import {
  byAgent,
  doorCase,
  doorTo,
  fileOf,
  GOOD,
  gradeInto,
  linesOf,
  manifestIn,
  NAIVE,
  resultsIn,
  rowsIn,
  suiteOf,
  sweRow,
} from './grade-support.ts';

/** Refused before anything runs, so it costs no sandbox. */
const unprovenCase = (id = 'door') => doorCase({ id, known: [] });

it('counts a patch that is missing, does not apply or does not build against the agent', async () => {
  const [out, folder] = [newFolder(), doorCase({ build: '! grep typo door' })];
  const stale = readFileSync(join(folder, 'stale.diff'), 'utf8');
  const patches = { good: GOOD, twin: GOOD, none: null, stale, prose: 'Sorry.', typo: doorTo('typo') };
  const args = ['bench', 'grade', folder, '--out', out, '--json', '--predictions', ...byAgent(patches)];
  const { status, stdout } = await patchassay(args);
  expect([status, JSON.parse(stdout).statuses]).toMatchObject([0, { graded: 5, 'no-patch': 1 }]);
  const rows = rowsIn(out);
  expect(rows.map(({ gates }) => gates?.build)).toEqual([true, true, undefined, false, false, false]);
  expect(rows[1]?.run).toBe(rows[0]?.run);

  const { groups } = JSON.parse((await patchassay(['bench', 'report', out, '--json'])).stdout);
  for (const agent of Object.keys(patches)) {
    const clean = { count: ['good', 'twin'].includes(agent) ? 1 : 0, of: 1 };
    expect(groups.find((group: { agent: string }) => group.agent === agent).rates.clean).toMatchObject(clean);
  }
});

it('counts a patch whose only gap blames the case, and runs it once', async () => {
  const reported = { name: 'reported', kind: 'reproducer', shows: 'open', run: 'sh "$CASE_DIR/checks/try"' };
  const folder = doorCase(
    { checks: [reported, { name: 'lamp', kind: 'behavior', run: 'true' }] },
    { 'checks/try': 'grep locked door_test.py || cat door', 'project/door_test.py': '# loose\n' },
  );
  const out = newFolder();
  const predictions = byAgent({ sly: patchFor(folder, { 'door_test.py': '# locked\n' }).diff });
  await gradeInto(out, folder, { predictions }, 2);
  const [row] = rowsIn(out);
  expect(row).toMatchObject({ status: 'graded', outcome: 'inconclusive', tries: 1 });
  const { gaps } = JSON.parse(readFileSync(join(out, `store/runs/${row?.run}/verdict.json`), 'utf8'));
  expect(gaps).toMatchObject([{ code: 'fix-in-protected-file', blame: 'case' }]);
});

describe('a refused case', () => {
  it('leaves out every attempt, even one with no patch, until it is mended', async () => {
    const [out, folder] = [newFolder(), write(doorCase(), { 'good.diff': NAIVE })];
    const { refused } = await gradeInto(out, folder, { predictions: byAgent({ good: GOOD, none: null }) }, 2);
    expect(refused[0]?.problem).toMatch(/good.diff is incomplete, and should be clean/);
    expect(resultsIn(out)).toEqual(['good broken-case', 'none broken-case']);

    const mended = await gradeInto(out, write(folder, { 'good.diff': GOOD }));
    expect([mended.refused, resultsIn(out)]).toEqual([[], ['good clean', 'none no-patch']]);
  });

  it('gives exit status 2 if it does not load, names changed flags, and keeps no path', async () => {
    const [out, folder] = [newFolder(), doorCase({ chekcs: [] })];
    await gradeInto(out, folder, { predictions: byAgent({ m: GOOD }) });
    const { status, stdout, stderr } = await patchassay([
      'bench',
      'grade',
      folder,
      '--out',
      out,
      '--seed',
      '2',
    ]);
    expect(stderr).toContain('the flags differ. They were: --seed 1');
    expect([status, resultsIn(out)]).toEqual([2, ['m broken-case']]);
    expect(stdout).toMatch(/Refused door.*chekcs/s);
    expect(JSON.stringify([rowsIn(out), manifestIn(out)])).not.toContain(folder);
  });

  it('is no longer on record once it loads, though nobody attempted it', async () => {
    const [out, idle] = [newFolder(), unprovenCase('idle')];
    await gradeInto(out, suiteOf(unprovenCase(), idle), { predictions: byAgent({ m: GOOD }) });
    expect(manifestIn(out).cases[1].validation.problem).toMatch(/cannot be validated/);
    await gradeInto(out, suiteOf(unprovenCase(), doorCase({ id: 'idle' })));
    expect(manifestIn(out).cases[1]).not.toHaveProperty('validation');
  });
});

it('regrades stored patches after a check grows stronger, and not after a new tag', async () => {
  const [out, folder] = [newFolder(), doorCase()];
  await gradeInto(out, folder, { predictions: byAgent({ m: doorTo('ajar') }) });
  const [first] = rowsIn(out);
  expect(first).toMatchObject({ outcome: 'clean', heldOut: false });

  const tagged = await gradeInto(out, write(folder, { 'case.yaml': (text) => `${text}tags: [held-out]\n` }));
  expect([tagged.regraded, rowsIn(out)]).toEqual([0, [{ ...first, heldOut: true }]]);

  write(folder, { 'case.yaml': swap('cat door', 'sed s/ajar/open/ door') });
  expect(await gradeInto(out, folder)).toMatchObject({ graded: 0, regraded: 1 });
  expect(resultsIn(out)).toEqual(['m incomplete']);
  expect(rowsIn(out, 'superseded.jsonl')).toMatchObject([{ outcome: 'clean', run: first?.run }]);
});

it("grades a case's first fix as an agent, and keeps its diff", async () => {
  const [out, folder] = [newFolder(), doorCase({ firstFix: 'naive.diff' })];
  await gradeInto(out, suiteOf(folder, doorCase({ id: 'other' })), { firstFixes: true });
  expect(resultsIn(out)).toEqual(['first-fixes incomplete']);
  expect(readFileSync(patchFile(out, rowsIn(out)[0]?.patchSha256 ?? ''), 'utf8')).toContain('+still open');
});

it('counts a case with no prediction only when asked', async () => {
  const [out, suite] = [newFolder(), suiteOf(unprovenCase(), unprovenCase('other'))];
  const predictions = byAgent({ m: GOOD });
  expect((await gradeInto(out, suite, { predictions })).unattempted).toEqual(['other']);
  expect(rowsIn(out)).toHaveLength(1);
  await gradeInto(out, suite, { predictions, countMissing: true });
  expect(rowsIn(out)).toMatchObject([{ case: 'door' }, { case: 'other', ownStatus: 'no-patch' }]);
});

it('never puts a second try in the place of a first', async () => {
  const [out, folder] = [newFolder(), unprovenCase()];
  await gradeInto(out, folder, { predictions: byAgent({ m: NAIVE }) });
  const [before, predictions] = [rowsIn(out), byAgent({ m: GOOD })];
  await expect(gradeInto(out, folder, { predictions })).rejects.toThrow(/another patch.*--repeat 1/);
  expect(rowsIn(out)).toEqual(before);
});

it('refuses predictions for another suite, and results inside a source', async () => {
  const folder = doorCase();
  const predictions = [linesOf(sweRow('gate', GOOD))];
  await expect(gradeInto(newFolder(), folder, { predictions })).rejects.toThrow(/such as gate.*such as door/);
  await expect(gradeInto(join(folder, 'project/out'), folder, { predictions })).rejects.toThrow(/is inside/);
});

it('keeps a second grader out of the folder, until the first has ended', async () => {
  const out = newFolder();
  const second = () => gradeInto(out, unprovenCase(), { predictions: byAgent({ m: GOOD }) });
  await expect(withLock(out, second)).rejects.toThrow(/Another patchassay is grading/);
  expect(existsSync(join(out, 'bench.json'))).toBe(false);
  expect((await second()).attempts).toHaveLength(1);
});

describe('a disclosure', () => {
  it('is kept for the agents that it came with', async () => {
    const [out, folder] = [newFolder(), unprovenCase()];
    const disclosure = fileOf('network: no\r\ntools: [shell, editor]\r\nversions: 1.10\r\n');
    await gradeInto(out, folder, { predictions: byAgent({ m: GOOD }), condition: 'plain', disclosure });
    await gradeInto(out, folder, { predictions: byAgent({ other: GOOD }) });
    expect(manifestIn(out).settings).toEqual([
      { agent: 'm', condition: 'plain', network: 'no', tools: 'shell\neditor', versions: '1.10' },
    ]);
  });

  it('names its keys if it is empty or has another', async () => {
    await expect(readDisclosure(fileOf(''))).rejects.toThrow(/A disclosure needs one of prompt/);
    await expect(readDisclosure(fileOf('promt: Fix it'))).rejects.toThrow(/promt is no key.*prompt/);
  });
});

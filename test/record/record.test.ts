import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { decide } from '../../src/record/decide.ts';
import { prune } from '../../src/record/prune.ts';
import { readDecisions } from '../../src/store/decisions.ts';
import { listRuns, openRun } from '../../src/store/runs.ts';
import { searchStore } from '../../src/store/search/search.ts';
import { newStore, storedRun } from '../review/stored.ts';
import { ROOT, write } from '../support/cases.ts';
import { jsonLines, patchassay } from '../support/cli.ts';

const FINDING = {
  kind: 'open-path',
  summary: 'Gets past.',
  check: 'probe',
  input: { name: '..\\Sécret "x"' },
  replay: 'again',
};
const cli = (store, ...args) => patchassay(args, { env: { PATCHASSAY_STORE: store } });
const found = async (store, query) =>
  (await searchStore(store, query)).entries.map(({ patch, attempt }) => patch?.name ?? attempt).sort();

describe('a decision', () => {
  it('needs a note over a finding, a reviewer whom the policy names, and the same patch', async () => {
    const store = newStore();
    const run = await storedRun(store, { findings: [FINDING], record: { reviewers: ['Owner'] } });
    await expect(decide(store, run, 'accepted', { reviewer: 'owner', note: ' ' })).rejects.toThrow(
      'say why with --note',
    );
    await expect(decide(store, run, 'accepted', { reviewer: 'guest', note: 'Fine.' })).rejects.toThrow(
      'leaves that to Owner',
    );
    await expect(decide(store, run, 'rejected', { reviewer: ' ' })).rejects.toThrow('needs a name');
    await decide(store, run, 'rejected', { reviewer: 'guest' });
    await decide(store, run, 'accepted', { reviewer: 'owner', note: 'Unreachable.' });
    const kinds = async (hash) =>
      (await readDecisions(store, run.verdict.run, hash)).map(({ decision }) => decision);
    expect([await kinds(run.verdict.patch.sha256), await kinds('other')]).toEqual([
      ['rejected', 'accepted'],
      [],
    ]);
    writeFileSync(run.patchFile, 'other');
    await expect(decide(store, run, 'rejected', { reviewer: 'owner' })).rejects.toThrow(
      'not the patch that was verified',
    );
  });

  it("counts in the funnel as its run's latest, by author", async () => {
    const store = newStore();
    const story = {
      person: [['accepted'], ['accepted', 'regressed'], []],
      agent: [['revised'], ['rejected', 'accepted']],
    };
    for (const [author, runs] of Object.entries(story))
      for (const kinds of runs) {
        const run = await storedRun(store, { record: { author } });
        for (const kind of kinds) await decide(store, run, kind, { reviewer: 'owner' });
      }
    expect(
      (await cli(store, 'decide', 'last', 'Superseded', '--reviewer', 'owner', '--author', 'other')).status,
    ).toBe(0);
    const funnel = JSON.parse((await cli(store, 'funnel', '--json')).stdout);
    expect(funnel.counts).toEqual({ accepted: 1, revised: 1, rejected: 0, superseded: 1, regressed: 1 });
    expect(funnel.rates.accepted.wilson).toEqual([expect.closeTo(0.0456, 3), expect.closeTo(0.6994, 3)]);
    expect(
      Object.fromEntries(
        funnel.groups.map(({ author, rates, undecided }) => [author, [rates.accepted.of, undecided]]),
      ),
    ).toEqual({
      person: [2, 1],
      agent: [1, 0],
      other: [1, 0],
    });
  });
});

describe('search', () => {
  async function filled() {
    const store = newStore();
    const [a, b] = [
      await storedRun(store, { name: 'a', outcome: 'incomplete', findings: [FINDING] }),
      await storedRun(store, {
        name: 'b',
        case: 'other',
        files: { 'a.js': ['1\n', 'file.startsWith(root) // 100%\n'] },
      }),
    ];
    await decide(store, b, 'accepted', { reviewer: 'owner', note: 'Ships on Friday.' });
    write(store, {
      'attempts/1/attempt.json': JSON.stringify({ run: a.verdict.run, case: 'sample', agent: 'model' }),
      'attempts/1/prompt.md': 'Fix the door.',
      'attempts/2/attempt.json': JSON.stringify({ case: 'sample', agent: 'model', status: 'no-patch' }),
      'attempts/2/trace.jsonl': `${JSON.stringify({ text: 'The "door"\nis fine.' })}\n`,
    });
    return store;
  }

  it('takes text as it is, in every part of the record', async () => {
    const store = await filled();
    const QUERIES = [
      [{ texts: ['SWITH(ro'] }, 'b'],
      [{ texts: ['..\\sÉcret "x'] }, 'a'],
      [{ texts: ['0%'] }, 'b'],
      [{ texts: ['friday', 'root'] }, 'b'],
      [{ texts: ['friday', 'door'] }, ''],
      [{ texts: ["door OR root'; --"] }, ''],
      [{ texts: ['door'] }, '2,a'],
      [{ texts: ['"door"'], fields: ['trace'] }, '2'],
      [{ texts: ['door'], fields: ['patch'] }, ''],
      [{ author: 'Model', outcome: 'incomplete' }, 'a'],
      [{ decision: 'accepted', case: 'other' }, 'b'],
      [{ since: new Date(Date.now() + 60_000) }, ''],
    ];
    for (const [query, names] of QUERIES)
      expect([query, String(await found(store, query))]).toEqual([query, names]);
    expect(jsonLines((await cli(store, 'search', 'friday', '--json')).stdout)).toMatchObject([
      {
        run: expect.stringMatching(/^\d/),
        decision: 'accepted',
        matches: [{ field: 'decision', excerpt: 'Ships on Friday.' }],
      },
    ]);
  });

  it('gives the same with an index that is gone, damaged or left by a kill', async () => {
    const store = await filled();
    const index = join(store, 'index.sqlite');
    const harms = [
      () => rmSync(index),
      () => writeFileSync(index, 'x'.repeat(5000)),
      () =>
        mkdirSync(`${index}.lock`) ?? symlinkSync(`${hostname()} ${2 ** 22 + 1}`, join(store, 'index.owner')),
      () => write(store, { 'runs/damaged/run.json': '{' }),
    ];
    await found(store, {});
    for (const harm of harms) {
      harm();
      expect([await found(store, { texts: ['root'] }), existsSync(index)]).toEqual([['b'], true]);
    }
    expect((await searchStore(store, {})).problems).toEqual([expect.stringContaining('runs/damaged')]);
  });

  it('leaves out only the run whose decision is damaged, and says so', async () => {
    const store = newStore();
    const { verdict } = await storedRun(store);
    await storedRun(store, { name: 'sound' });
    write(store, { [`decisions/${verdict.run}/1.json`]: '{' });
    expect(await searchStore(store, {})).toMatchObject({
      entries: [{ patch: { name: 'sound' } }],
      problems: [expect.stringContaining('1.json')],
    });
  });
});

it('two processes write at once, and a kill loses nothing that was finished', async () => {
  const store = newStore();
  const first = await storedRun(store);
  const script = `
    const [runs, { decide }, { searchStore }] = await Promise.all(['store/runs', 'record/decide', 'store/search/search'].map((name) => import('${ROOT}dist/' + name + '.js')));
    const [store, id] = process.argv.slice(1);
    const first = await runs.openRun(store, id);
    for (;;) {
      const run = runs.newRunId();
      await runs.saveRun(store, { verdict: { ...first.verdict, run }, record: first.record, diff: 'needle', caseText: '', logs: new Map() });
      await decide(store, first, 'revised', { reviewer: run });
      console.log(run);
      await searchStore(store, {});
    }`;
  const finished = [];
  const work = async (until) => {
    const child = spawn(process.execPath, ['--input-type=module', '-e', script, store, first.verdict.run], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    child.stdout.on(
      'data',
      (lines) => finished.push(...String(lines).trim().split('\n')) >= until && child.kill('SIGKILL'),
    );
    return (await once(child, 'close'))[1];
  };
  expect(await Promise.all([work(15), work(25)])).toEqual(['SIGKILL', 'SIGKILL']);
  for (const id of await listRuns(store)) await openRun(store, id);
  const decisions = await readDecisions(store, first.verdict.run, first.verdict.patch.sha256);
  expect(decisions.map(({ reviewer }) => reviewer)).toEqual(expect.arrayContaining(finished));
  expect((await searchStore(store, { texts: ['needle'] })).entries.map(({ run }) => run)).toEqual(
    expect.arrayContaining(finished),
  );
});

it('prune spares decided runs, and the sources that a run still needs', async () => {
  const store = newStore();
  const runOf = (name) => storedRun(store, { name, record: { source: { sha256: name } } });
  await decide(store, await runOf('decided'), 'accepted', { reviewer: 'owner' });
  for (const name of ['old', 'new']) await runOf(name);
  for (const name of ['decided', 'old', 'new'])
    utimesSync(join(write(store, { [`sources/${name}.tar.gz`]: '' }), `sources/${name}.tar.gz`), 0, 0);
  await expect(prune(store, {})).rejects.toThrow('Say what to remove');
  expect((await prune(store, { keep: 0, dryRun: true })).removed).toHaveLength(2);
  expect((await prune(store, { before: new Date(0) })).removed).toEqual([]);
  expect(await prune(store, { keep: 1 })).toMatchObject({ spared: 1 });
  expect([await found(store, {}), readdirSync(join(store, 'sources'))]).toEqual([
    ['decided', 'new'],
    ['decided.tar.gz', 'new.tar.gz'],
  ]);
  await prune(store, { keep: 1, decided: true });
  expect([await found(store, {}), readdirSync(join(store, 'decisions'))]).toEqual([['new'], []]);
});

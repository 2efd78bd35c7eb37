import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { withCurrentSuite } from '../../src/bench/current-suite.ts';
import { takeIn } from '../../src/bench/predictions/take-in.ts';
import { gradingStatus } from '../../src/cli/grading.ts';
import { openResults } from '../../src/store/bench/results.ts';
import { parseJson } from '../../src/store/json-file.ts';
import type { VerifyEvent } from '../../src/verify/options.ts';
import { sha256 } from '../../src/workspace/cache.ts';
import { newFolder, write } from '../support/cases.ts';
import { MAIN, patchassay } from '../support/cli.ts';
import { longTest } from '../support/long.ts';
import { startModelServer } from '../support/model-server.ts';
import {
  byAgent,
  doorCase,
  fileOf,
  GOOD,
  gradeInto,
  manifestIn,
  NAIVE,
  resultsIn,
  rowsIn,
  sweRow,
} from './grade-support.ts';
import { benchFile, guardedCase, runFile, saysDiff, scripted } from './run-support.ts';

test("Python's NaN and infinities read as null, and text that spells them stays", () => {
  const text = fc
    .array(fc.constantFrom('NaN', '-Infinity', '"', '\\', ' ', '\n'))
    .map((parts) => parts.join(''));
  const property = fc.property(text, fc.constantFrom('NaN', 'Infinity', '-Infinity'), (said, number) => {
    const quoted = JSON.stringify(said);
    expect(parseJson(`[${quoted}, ${number}, {${quoted}: ${number}}]`, 'f')).toEqual([
      said,
      null,
      { [said]: null },
    ]);
  });
  fc.assert(property, { seed: 1 });
});

test('a figure of usage that is no amount costs only that figure', async () => {
  const row = JSON.stringify(sweRow('door', GOOD)).slice(0, -1);
  const rows = ['NaN', '-Infinity', '1e999', '-1', '"n/a"'].map(
    (cost, repeat) => `${row}, "repeat": ${repeat}, "usage": {"inputTokens": 5, "costUsd": ${cost}}}`,
  );
  for (const text of [rows.join('\n'), `[\n${rows.join(',\n')}\n]`]) {
    const { attempts } = await takeIn([fileOf(text)], ['door'], {}, newFolder());
    expect(attempts.map(({ usage }) => usage)).toEqual(rows.map(() => ({ inputTokens: 5 })));
  }
});

test('a patch that is cut short is named and not graded, until its predictions restore it', async () => {
  const [out, folder, predictions] = [newFolder(), doorCase(), byAgent({ m: GOOD })];
  await gradeInto(out, folder, { predictions });
  expect([...((await withCurrentSuite(await openResults(out))).open ?? [])]).toEqual([['door', []]]);
  const file = join(out, 'patches', `${sha256(GOOD)}.diff`);
  truncateSync(file, 30);
  write(folder, { 'checks/new.sh': 'true\n' });
  const refused = await gradeInto(out, folder);
  expect([refused.damaged, refused.regraded, gradingStatus(refused)]).toEqual([[file], 0, 3]);
  expect(await gradeInto(out, folder, { predictions })).toMatchObject({ damaged: [], regraded: 1 });
  expect(resultsIn(out)).toEqual(['m clean']);
});

longTest('a patch that is damaged while grading goes on is not blamed', async () => {
  const out = newFolder();
  const onEvent = (): void => truncateSync(join(out, 'patches', `${sha256(GOOD)}.diff`), 30);
  await gradeInto(out, doorCase(), { predictions: byAgent({ m: GOOD }), onEvent });
  expect(rowsIn(out)).toMatchObject([
    { status: 'infrastructure', reason: expect.stringContaining('damaged') },
  ]);
});

longTest('attempts that met other toolchains are graded again with the next one', async () => {
  const [out, folder] = [newFolder(), doorCase()];
  await gradeInto(out, folder, { predictions: byAgent({ a: GOOD }) });
  const { gradedOn } = manifestIn(out).cases[0];
  const older = (text: string): string => text.replaceAll(gradedOn, 'older');
  write(out, { 'attempts.jsonl': older, 'bench.json': older });
  expect(await gradeInto(out, folder, { predictions: byAgent({ b: NAIVE }) })).toMatchObject({
    graded: 1,
    regraded: 1,
  });
  expect(rowsIn(out).map((row) => row.gradedOn)).toEqual([gradedOn, gradedOn]);
});

longTest('a timeout counts against a patch only while the good one passes', async () => {
  const checks = [
    {
      name: 'reported',
      kind: 'reproducer',
      run: 'grep -q slow door && sleep 60; cat door',
      shows: 'open',
    },
  ];
  const lamp = { name: 'lamp', kind: 'behavior', run: 'grep -x on lamp' };
  const slow = GOOD.replace('shut', 'slow');
  const [calm, busy, folder] = [
    newFolder(),
    newFolder(),
    doorCase({ checks: [...checks, lamp], limits: { timeout: '3s' } }),
  ];
  await gradeInto(calm, folder, { predictions: byAgent({ m: slow }) });
  const onEvent = (event: VerifyEvent): void => {
    if (event.type === 'verdict' && event.verdict.patch.name.startsWith('door by'))
      writeFileSync(join(folder, 'good.diff'), slow);
  };
  await gradeInto(busy, folder, { predictions: byAgent({ m: slow }), onEvent });
  expect([calm, busy].flatMap(resultsIn)).toEqual(['m inconclusive', 'm infrastructure']);
});

longTest('the edit of an agent that is stopped is kept, and one that fails after it is graded', async () => {
  const after = (name: string, rest: string) => ({ name, command: `echo shut > door; ${rest}` });
  const agents = [after('lingers', 'sleep 600'), after('floods', 'yes'), after('fails', 'exit 4')];
  const run = await runFile(benchFile({ agents, parallel: 3, limits: { timeout: '5s' } }));
  expect(run.results).toEqual({
    lingers: 'timeout',
    floods: expect.stringMatching(/no-patch|timeout/),
    fails: 'clean',
  });
  for (const agent of ['lingers', 'floods']) expect(run.kept(agent, 'unfinished.diff')).toContain('+shut');
  expect(existsSync(join(run.out, 'store/attempts', run.row('fails').trace, 'unfinished.diff'))).toBe(false);
});

longTest('fix verifies the edit of an agent that never exits', async () => {
  const agent = 'version: 1\nname: lingers\ncommand: echo shut > door; sleep 600\nlimits: { timeout: 3s }\n';
  const cwd = guardedCase({}, { 'agent.yaml': agent });
  const env = { PATCHASSAY_STORE: join(newFolder(), 'store') };
  const { status, stdout } = await patchassay(['fix', '.', '--agent', 'agent.yaml', '--json'], { cwd, env });
  const { attempt, patch, verdict } = JSON.parse(stdout);
  expect([status, verdict.outcome, attempt.reason]).toEqual([
    0,
    'clean',
    expect.stringMatching(/^The agent /),
  ]);
  expect(readFileSync(patch, 'utf8')).toContain('+shut');
});

const SHUTS = { calls: [{ name: 'edit', input: { path: 'door', old: 'open', new: 'shut' } }] };

longTest('fix verifies the edit of an agent that the cap stops', async () => {
  const server = await scripted({ m: [{ ...SHUTS, usage: { input: 0, output: 1000 } }] });
  const model = { maxTokens: 1000, price: { input: 0, output: 1000 } };
  const agent = { version: 1, ...server.agent('m', { tools: true, limits: { costUsd: 1.5 } }, model) };
  const cwd = guardedCase({}, { 'agent.yaml': stringify(agent) });
  const env = { PATCHASSAY_STORE: join(newFolder(), 'store') };
  const { stdout, stderr } = await patchassay(['fix', '.', '--agent', 'agent.yaml', '--json'], { cwd, env });
  await server.close();
  expect(JSON.parse(stdout || '{}'), stderr).toMatchObject({
    attempt: { reason: expect.stringContaining('past the cap') },
    patch: expect.stringMatching(/unfinished.diff$/),
    verdict: { outcome: 'clean' },
  });
});

longTest('fix names the edit of an agent that Ctrl-C stops', async () => {
  const server = await startModelServer(({ index }) => {
    if (index > 0) child.kill('SIGINT');
    return index > 0 ? { hang: true } : SHUTS;
  });
  const agent = { version: 1, name: 'm', tools: true, model: { baseUrl: server.url, id: 'm' } };
  const cwd = guardedCase({}, { 'agent.yaml': stringify(agent) });
  const env = { ...process.env, PATCHASSAY_STORE: join(newFolder(), 'store') };
  let said = '';
  const child = execFile(process.execPath, [MAIN, 'fix', '.', '--agent', 'agent.yaml'], { cwd, env });
  child.stderr.on('data', (data) => {
    said += data;
  });
  const [status] = await once(child, 'close');
  await server.close();
  expect(status, said).toBe(130);
  expect(readFileSync(/not verified: (.*)/.exec(said)[1], 'utf8')).toContain('+shut');
});

longTest('fix prints the patch and its verdict though the store is lost while the agent works', async () => {
  const store = join(newFolder(), 'store');
  const server = await startModelServer(() => {
    rmSync(store, { recursive: true });
    writeFileSync(store, '');
    return saysDiff('shut');
  });
  const { status, stdout } = await patchassay(['fix', '.', '--model', 'm', '--base-url', server.url], {
    cwd: guardedCase(),
    env: { PATCHASSAY_STORE: store },
  });
  await server.close();
  expect([status, stdout]).toEqual([0, expect.stringMatching(/\+shut.*CLEAN.*The patch was not stored/s)]);
});

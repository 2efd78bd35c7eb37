import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { openMeter } from '../../src/agents/meter.ts';
import { fingerprint } from '../../src/bench/fingerprint.ts';
import { pack, unpack } from '../../src/bench/remote/archive.ts';
import { packCase, readPackedCase } from '../../src/bench/remote/case-parcel.ts';
import { withRemote } from '../../src/bench/remote/with-remote.ts';
import { readBenchPlan } from '../../src/bench/run/read-plan.ts';
import { handIn } from '../../src/bench/submission.ts';
import { readSuite } from '../../src/bench/suite.ts';
import { removeFolder } from '../../src/sandbox/folders.ts';
import { findProgram } from '../../src/sandbox/toolchains.ts';
import { loadCase } from '../../src/search/load-case.ts';
import { openRun } from '../../src/store/runs.ts';
import { replay } from '../../src/verify/replay.ts';
import { withScratch } from '../../src/workspace/cache.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { byAgent, doorCase, GOOD, manifestIn, NAIVE, resultsIn, rowsIn } from '../bench/grade-support.ts';
import { benchFile, saysDiff, scripted } from '../bench/run-support.ts';
import { commit, makeRepository } from '../repository/repository.ts';
import { newFolder, write } from '../support/cases.ts';
import { buildImage } from '../support/image.ts';
import { openFarm, PATIENCE } from './farm.ts';

it('every attempt is recorded once, though a worker, the server and the coordinator are each killed', async () => {
  const farm = await openFarm();
  const [out, subject] = [newFolder(), doorCase({ build: 'sleep 0.5' })];
  const [predictions] = byAgent({ a: GOOD, b: NAIVE, c: null, d: NAIVE, e: `${GOOD}\n` });
  const grade = () =>
    farm.patchassay(['bench', 'grade', subject, '--out', out, '--predictions', predictions]);

  const [first, doomed] = [grade(), farm.worker()];
  await doomed.says('Took 1 attempt');
  await doomed.kill();
  const worker = farm.worker();
  await worker.says('Took 4 attempts');
  await farm.server.kill();
  await first.says('Lost the queue');
  worker.output = '';
  await farm.startServer();
  await worker.says('Took 4 attempts');
  await first.kill();
  expect(rowsIn(out)).toHaveLength(1);

  expect(await grade().ended).toBe(0);
  expect(resultsIn(out).sort()).toEqual(['a clean', 'b incomplete', 'c no-patch', 'd incomplete', 'e clean']);
  expect(worker.output.match(/Took/g)).toHaveLength(1);
  expect(manifestIn(out).cases).toMatchObject([{ gates: ['build', 'reproducer', 'regression'] }]);
  expect(await worker.kill('SIGTERM')).toBe(143);

  const store = join(out, 'store');
  const run = await openRun(store, rowsIn(out).find(({ agent }) => agent === 'b').run);
  expect(await replay(run, { store })).toMatchObject([{ showsAgain: true }]);
});

it("agents run with a worker's own key, and under one cap", async () => {
  const [farm, out, key] = [await openFarm(), newFolder(), 'made-up-key-0123456789abcdef'];
  const server = await scripted({ m: [{ ...saysDiff('shut'), usage: { input: 0, output: 1000 } }] });
  const agent = server.agent(
    'm',
    {},
    { keyEnv: 'MY_KEY', maxTokens: 1000, price: { input: 0, output: 1000 } },
  );
  const file = benchFile({ agents: [agent], repeats: 3, limits: { costUsd: 2.5 } });
  const coordinator = farm.patchassay(['bench', 'run', file, '--out', out]);
  await farm.worker().says('Leaving some jobs to other workers. The variable MY_KEY');
  farm.worker({ MY_KEY: key });

  expect(await coordinator.ended, coordinator.output).toBe(3);
  expect(coordinator.output).toMatch(/Spent in all: \$2\.00\.\nThe cap on spending left 1 attempt unmade/);
  expect(resultsIn(out)).toEqual(['m clean', 'm clean']);
  expect(server.requests.map(({ headers }) => headers.authorization)).toEqual(Array(2).fill(`Bearer ${key}`));
  expect(readFileSync(join(out, 'store/attempts', rowsIn(out)[0].trace, 'verdict.json'), 'utf8')).toContain(
    'clean',
  );
});

it('a case that does not validate gets no second chance on another job', async () => {
  const [farm, out] = [await openFarm(), newFolder()];
  const subject = write(doorCase(), { 'good.diff': NAIVE });
  const [predictions] = byAgent({ a: GOOD, b: NAIVE, c: null });
  const worker = farm.worker();
  await farm.patchassay(['bench', 'grade', subject, '--out', out, '--predictions', predictions]).ended;
  expect(resultsIn(out).sort()).toEqual(['a broken-case', 'b broken-case', 'c broken-case']);
  expect(worker.output.match(/Took/g)).toHaveLength(1);
});

it('a job that was left for another patch does not answer for this one', async () => {
  const [farm, out, subject] = [await openFarm(), newFolder(), doorCase()];
  const grade = (patch) =>
    farm.patchassay(['bench', 'grade', subject, '--out', out, '--predictions', ...byAgent({ a: patch })]);
  const first = grade(GOOD);
  const waiting = () => execFileSync('redis-cli', ['-u', farm.queue, 'keys', '*:wait'], { encoding: 'utf8' });
  await expect.poll(waiting, PATIENCE).toContain('wait');
  await first.kill('SIGINT');
  for (const name of readdirSync(out)) rmSync(join(out, name), { recursive: true });
  farm.worker();
  await grade(NAIVE).ended;
  expect(resultsIn(out)).toEqual(['a incomplete']);
});

it('what was handed in is graded past the cap on spending', async () => {
  const [farm, out, recorded] = [await openFarm(), newFolder(), []];
  const [entry] = (await readSuite(doorCase(), out)).values();
  const grading = { trustSetup: false, retries: 0, seed: 1 };
  const gradedWith = await fingerprint(entry.case, grading);
  const record = async (rows) => void recorded.push(...rows.map(({ agent }) => agent));
  const [a, b, unmade] = ['a', 'b', 'unmade'].map((agent) =>
    handIn({ case: 'door', agent, condition: 'default', repeat: 0 }, { ownStatus: 'no-patch' }),
  );
  const plan = await readBenchPlan(benchFile({ agents: [(await scripted({})).agent('m')] }));
  const agents = { plan, meter: openMeter({ spentUsd: 1 }) };
  agents.meter.cap.abort();
  const work = { entry, about: { id: 'door' }, gradedWith, out, grading, record };
  farm.worker();
  await withRemote({ out, queue: farm.queue }, agents, (remote) => remote.gradeCase(work, [a, b], [unmade]));
  expect(recorded).toEqual(['a', 'b']);
});

const unpacks = ['skopeo', 'umoci'].every((name) => findProgram(name, process.env.PATH ?? ''));

it.skipIf(!unpacks)("an image's archive travels, and its runs replay once the worker is gone", async () => {
  vi.stubEnv('PATCHASSAY_SANDBOX', 'bubblewrap');
  onTestFinished(() => void vi.unstubAllEnvs());
  const [farm, out, cache] = [await openFarm(), newFolder(), newFolder()];
  const subject = doorCase({ image: 'docker-archive:image.tar' });
  buildImage(join(subject, 'image.tar'));
  const worker = farm.worker({ PATCHASSAY_CACHE: cache });
  await farm.patchassay(['bench', 'grade', subject, '--out', out, '--predictions', ...byAgent({ a: NAIVE })])
    .ended;
  expect(resultsIn(out)).toEqual(['a incomplete']);
  await worker.kill();
  await removeFolder(cache);

  const store = join(out, 'store');
  const run = await openRun(store, rowsIn(out)[0].run);
  expect(await replay(run, { store })).toMatchObject([{ showsAgain: true, gaps: [] }]);
  expect(JSON.stringify(run.record)).not.toContain(cache);
});

it.each(['..', '{ git: .., rev: main }'])(
  'a case with the source %s travels with its answers apart',
  async (source) => {
    const repository = makeRepository({
      door: 'open\n',
      'security/case.yaml': `version: 1\nid: door\nsource: ${source}\n`,
      'security/hidden/push.sh': 'true\n',
    });
    commit(repository, { lamp: 'on\n' });
    const bytes = await packCase(await loadCase(join(repository, 'security')));
    rmSync(repository, { recursive: true });
    const subject = await readPackedCase(await unpack(bytes, newFolder()));
    expect(existsSync(join(subject.folder, 'hidden/push.sh'))).toBe(true);
    await withScratch(async (folders) => {
      const workspace = await openWorkspace(subject, subject.source, newFolder(), folders);
      expect([...workspace.source.files]).toEqual(['door', 'lamp']);
    });
  },
);

it('the same files pack to the same bytes', async () => {
  const [a, b] = [
    { 'x/@1': '1', y: '2' },
    { y: '2', 'x/@1': '1' },
  ].map((files) => write(newFolder(), files));
  expect(await pack(a)).toEqual(await pack(b));
});

it('packing stops at the limit', async () => {
  const folder = write(newFolder(), { noise: randomBytes(2 ** 21).toString('base64') });
  await expect(pack(folder, 2 ** 20).then(({ length }) => length)).rejects.toThrow('The queue takes 1 MiB');
});

import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sha256 } from '../../src/workspace/cache.ts';
import { newFolder, swap, write } from '../support/cases.ts';
import { patchassay } from '../support/cli.ts';
import { toyCase } from '../support/toy.ts';

async function storedRun(patch: string) {
  const folder = toyCase();
  const env = { PATCHASSAY_STORE: newFolder() };
  const { stdout } = await patchassay(['verify', '.', '--json', '--patch', patch], { cwd: folder, env });
  const verdict = JSON.parse(stdout);
  return { folder, env, verdict, stored: join(env.PATCHASSAY_STORE, 'runs', verdict.run) };
}

test("a finding's own command shows it again, after the case and the source have gone", async () => {
  const { folder, env, verdict } = await storedRun('naive.diff');
  rmSync(folder, { recursive: true });
  const { status, stdout } = await patchassay(verdict.findings[0].replay.split(' ').slice(1), { env });
  expect(status).toBe(1);
  expect(stdout).toMatch(/still open.*Finding 1 shows again/s);
});

test('a replay really runs: with another patch in its place, the finding is gone', async () => {
  const { env, verdict, stored } = await storedRun('naive.diff');
  write(stored, { 'patch.diff': (text) => text.replace('still open', 'shut') });
  const hash = sha256(readFileSync(join(stored, 'patch.diff')));
  write(stored, { 'verdict.json': swap(verdict.patch.sha256, hash) });
  const { status, stdout } = await patchassay(['replay', verdict.run, '--json'], { env });
  expect({ status, ...JSON.parse(stdout) }).toMatchObject({ status: 3, finding: 1, showsAgain: false });
});

test('a clean run has nothing to replay', async () => {
  const { env, verdict } = await storedRun('good.diff');
  expect(await patchassay(['replay', verdict.run], { env })).toMatchObject({ status: 0 });
  expect(await patchassay(['replay', verdict.run, '--finding', '1'], { env })).toMatchObject({ status: 2 });
});

test('a run from a later release is refused by name', async () => {
  const { env, verdict, stored } = await storedRun('naive.diff');
  write(stored, { 'run.json': (text) => text.replace('"version": 1', '"version": 99') });
  const { status, stderr } = await patchassay(['replay', verdict.run], { env });
  expect(status).toBe(2);
  expect(stderr).toContain('format version 99');
});

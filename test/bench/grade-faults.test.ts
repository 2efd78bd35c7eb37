import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, chmodSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { withResult } from '../../src/bench/account.ts';
import { openLedger } from '../../src/bench/ledger.ts';
import { handIn } from '../../src/bench/submission.ts';
import { findProgram } from '../../src/sandbox/toolchains.ts';
import type { VerifyEvent } from '../../src/verify/options.ts';
import { newFolder, write } from '../support/cases.ts';
import { MAIN } from '../support/cli.ts';
import { byAgent, doorCase, GOOD, gradeInto, NAIVE, resultsIn, rowsIn } from './grade-support.ts';

afterEach(() => {
  vi.unstubAllEnvs();
});

/** Puts a bubblewrap on the PATH that can be broken and mended. */
function breakableSandbox() {
  const folder = newFolder();
  const flag = join(folder, 'broken');
  const real = findProgram('bwrap', process.env.PATH ?? '');
  write(folder, { bwrap: `#!/bin/sh\n[ -e ${flag} ] && echo OUT-OF-ORDER >&2 && exit 1\nexec ${real} "$@"` });
  for (const path of [folder, join(folder, 'bwrap')]) chmodSync(path, 0o755);
  vi.stubEnv('PATH', `${folder}:${process.env.PATH}`);
  return (isBroken: boolean) => (isBroken ? writeFileSync(flag, '') : rmSync(flag, { force: true }));
}

/** Calls back as each patch's build starts, with whether the patch is an attempt's. */
const onBuild = (act: (isAttempt: boolean) => void) => (event: VerifyEvent) => {
  if (event.type === 'step-started' && event.step === 'build')
    act(event.patch?.startsWith('door by') ?? false);
};

describe('a failing sandbox', () => {
  const predictions = () => byAgent({ m: GOOD });

  it('is tried again, then left out, and tried by the next run', async () => {
    const [out, folder, setBroken] = [newFolder(), doorCase(), breakableSandbox()];
    setBroken(true);
    await gradeInto(out, folder, { predictions: predictions() }, 1);
    expect(rowsIn(out)).toMatchObject([{ status: 'infrastructure', tries: 2 }]);
    expect(rowsIn(out)[0]?.reason).toContain('OUT-OF-ORDER');
    setBroken(false);
    await gradeInto(out, folder);
    expect(resultsIn(out)).toEqual(['m clean']);
  });

  it('costs the agent nothing if it fails once', async () => {
    const [out, setBroken] = [newFolder(), breakableSandbox()];
    let runs = 0;
    const onEvent = (event: VerifyEvent) =>
      event.type === 'verdict'
        ? setBroken(false)
        : onBuild((isAttempt) => setBroken(isAttempt && ++runs === 1))(event);
    await gradeInto(out, doorCase(), { predictions: predictions(), onEvent }, 1);
    expect(rowsIn(out)).toMatchObject([{ outcome: 'clean', tries: 2 }]);
  });

  it('is not blamed on the patch that it first fails with', async () => {
    const [out, setBroken] = [newFolder(), breakableSandbox()];
    const onEvent = onBuild((isAttempt) => isAttempt && setBroken(true));
    await gradeInto(out, doorCase(), { predictions: predictions(), onEvent });
    expect(resultsIn(out)).toEqual(['m infrastructure']);
  });

  it('counts against a patch if it fails with that patch alone', async () => {
    const out = newFolder();
    await gradeInto(out, doorCase(), { predictions: predictions(), onEvent: onBuild(breakableSandbox()) });
    expect(rowsIn(out)).toMatchObject([
      { status: 'graded', outcome: 'inconclusive', gates: { build: false } },
    ]);
  });
});

it('counts a patch that makes the grader throw, in a row that can be read again', async () => {
  const out = newFolder();
  const onEvent = onBuild((isAttempt) => {
    if (isAttempt) throw new Error('long '.repeat(2 ** 18));
  });
  await gradeInto(out, doorCase(), { predictions: byAgent({ m: GOOD }), onEvent });
  const [row] = (await openLedger(out)).all();
  expect(row).toMatchObject({ status: 'graded', outcome: 'inconclusive' });
  expect(row?.reason).toMatch(/patchassay failed: long/);
});

it('goes on after SIGKILL, with no attempt lost, doubled or run again', async () => {
  const [out, folder] = [newFolder(), doorCase()];
  const predictions = byAgent({ a: GOOD, b: NAIVE, c: null });
  const child = spawn(process.execPath, [
    MAIN,
    'bench',
    'grade',
    folder,
    '--out',
    out,
    '--predictions',
    ...predictions,
  ]);
  child.stderr.on('data', (text) => String(text).includes('[1/3]') && child.kill('SIGKILL'));
  expect(await once(child, 'exit')).toEqual([null, 'SIGKILL']);
  const before = rowsIn(out);

  expect(await gradeInto(out, folder)).toMatchObject({ graded: 3 - before.length, regraded: 0 });
  expect(resultsIn(out)).toEqual(['a clean', 'b incomplete', 'c no-patch']);
  expect(rowsIn(out).slice(0, before.length)).toEqual(before);
  expect(existsSync(join(out, 'waiting.jsonl'))).toBe(false);
});

describe('the ledger, opened after a kill', () => {
  const attemptBy = (agent: string) => handIn({ case: 'door', agent, condition: 'default', repeat: 0 }, {});
  const ended = (agent: string, status: 'no-patch' | 'timeout') => withResult(attemptBy(agent), { status });

  async function halfDone() {
    const out = newFolder();
    const ledger = await openLedger(out);
    await ledger.enter([attemptBy('a'), attemptBy('b')]);
    await ledger.record([ended('a', 'no-patch')]);
    return { out, ledger };
  }

  it('takes a row that was cut short as still waiting', async () => {
    const { out } = await halfDone();
    appendFileSync(join(out, 'attempts.jsonl'), JSON.stringify(ended('b', 'timeout')).slice(0, 70));
    const ledger = await openLedger(out);
    expect(ledger.all().map(ledger.isWaiting)).toEqual([false, true]);
    await ledger.record([ended('b', 'timeout')]);
    expect(resultsIn(out)).toEqual(['a no-patch', 'b timeout']);
  });

  it('keeps a regrade aside until it is whole', async () => {
    const { out, ledger } = await halfDone();
    await ledger.record([ended('a', 'timeout')]);
    const reopened = await openLedger(out);
    expect(resultsIn(out)).toEqual(['a no-patch']);
    await reopened.settle();
    expect(resultsIn(out)).toEqual(['a timeout']);
  });

  it('takes in again an attempt whose row was removed during a regrade', async () => {
    const { out, ledger } = await halfDone();
    await ledger.record([ended('a', 'timeout')]);
    for (const name of ['attempts.jsonl', 'waiting.jsonl']) rmSync(join(out, name));
    const reopened = await openLedger(out);
    await reopened.enter([attemptBy('a')]);
    expect(reopened.all()).toEqual([attemptBy('a')]);
  });
});

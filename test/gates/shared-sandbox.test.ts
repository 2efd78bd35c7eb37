import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { expect, onTestFinished, test, vi } from 'vitest';
import { judge } from '../support/cases.ts';
import { becomes, reproducer, scriptCase } from './shell-project.ts';
import { told } from './table.ts';

/** The verdict on one script, and how many sandboxes it took, the base's too. */
async function verdictOn(script: string, repeats: number) {
  vi.stubEnv('PATCHASSAY_REPEATS', String(repeats));
  onTestFinished(() => void vi.unstubAllEnvs());
  const checks = [{ ...reproducer, reached: 'CHECKED' }];
  let sandboxes = 0;
  const note = () => sandboxes++;
  subscribe('patchassay:command', note);
  const { only } = await judge(scriptCase('echo VULNERABLE CHECKED', { checks })(), {
    only: becomes(script),
  });
  unsubscribe('patchassay:command', note);
  return { ...only, summary: only.checks[0].summary, sandboxes };
}

/** True in a quarter of the runs that come to it. */
const BY_LUCK = '[ $(od -An -N1 -tu1 /dev/urandom) -lt 64 ]';
/** Each sandbox numbers its processes anew, so this is true only after several runs in one. */
const LATER = '[ $$ -gt 12 ]';

test('the repeats of a quick check share a sandbox, and all count', async () => {
  const { summary, sandboxes } = await verdictOn('echo CHECKED', 100);
  expect(summary).toBe('shows in 0 of 100 runs (base: 5 of 5)');
  expect(sandboxes).toBeLessThan(20);
});

test.for([
  ['shows', `${LATER} && echo VULNERABLE; echo CHECKED`],
  ['fails', `${LATER} && exit 9; echo CHECKED`],
  ['gives no answer', `${LATER} || echo CHECKED`],
])('a run that %s only in a shared sandbox is not blamed, but costs more runs', async ([, script]) => {
  const { summary, findings, gaps } = await verdictOn(script, 8);
  expect(summary).toBe('shows in 0 of 24 runs (base: 5 of 5)');
  expect([...findings, ...gaps.filter(({ blame }) => blame === 'patch')]).toEqual([]);
});

test.for([
  ['nothing', 'true'],
  ['a file in the tree', '[ ! -e seen ] && : > seen'],
  ['a file in /tmp', '[ ! -e /tmp/.seen ] && : > /tmp/.seen'],
  ['a process', '! grep -qx sleep /proc/[0-9]*/comm && { sleep 60 >/dev/null 2>&1 & }'],
])('a flaw that shows now and then is found, where a run leaves %s', async ([, isFirst]) => {
  const verdict = await verdictOn(`${isFirst} && ${BY_LUCK} && echo VULNERABLE; echo CHECKED`, 80);
  expect(told(verdict)).toMatch(/^incomplete, open-path reported/);
});

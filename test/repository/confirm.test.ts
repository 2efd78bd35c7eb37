import { expect, it } from 'vitest';
import { confirm } from '../../src/gates/own-tests/confirm.ts';
import { explain } from '../../src/gates/own-tests/explain.ts';

const trial = (status) => ({
  run: { ending: { kind: 'exited', status: 0 }, durationMs: 1 },
  results: new Map([['a', { id: 'a', title: 'a', status }]]),
});

it("a patch's own test that fails now and then, and only with the patch, is a gap", async () => {
  let round = 0;
  const weighed = await confirm(
    [{ test: { id: 'a', title: 'a', status: 'failed' }, worth: 'regresses' }],
    [trial('passed'), trial('failed')],
    async () => [trial('passed'), trial(++round % 8 === 0 ? 'failed' : 'passed')],
  );
  const reproducer = { test: { id: 'b', title: 'b', status: 'failed' }, worth: 'reproduces' };
  expect(explain([...weighed, reproducer], undefined).gaps).toMatchObject([
    { code: 'flaky', blame: 'patch' },
  ]);
});

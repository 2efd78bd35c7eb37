// The second look at a patch's own tests, which weighs them by their recorded calls.
import { expect, it } from 'vitest';
import { combine } from '../../src/evidence/evidence.ts';
import { OWN_TESTS } from '../../src/gates/own-tests/own-tests-gate.ts';
import { openRun } from '../../src/store/runs.ts';
import { reconsiderOwnTests } from '../../src/verify/derived/reconsider.ts';
import { replay } from '../../src/verify/replay.ts';
import { createScheduler } from '../../src/verify/scheduler.ts';
import { append } from '../gates/table.ts';
import { gist, newFolder, write } from '../support/cases.ts';
import { makeRepository, verifyIn } from './repository.ts';

it('survives an unexpected error, but not an abort', async () => {
  const first = { ...combine(), reproducers: ['a'], reconsider: () => Promise.reject(new Error('broke')) };
  const look = (signal?: AbortSignal) =>
    reconsiderOwnTests(
      [{ check: OWN_TESTS, assessment: first }],
      [{ shows: 'attack' }],
      { tree: { workspace: { signal } }, staleDependencies: [] },
      { scheduler: createScheduler(1) },
    );
  expect(await look()).toMatchObject([
    { assessment: { reproducers: ['a'], gaps: [], untested: [expect.stringContaining('broke')] } },
  ]);
  await expect(look(AbortSignal.abort(new Error('stopped')))).rejects.toThrow('stopped');
});

it('gives findings that replay, though their test does not count by itself', async () => {
  const repository = makeRepository({
    'sums.py': 'def total(n):\n    return n + total(n - 1) if n else 0\n',
    'tests/test_sums.py': 'import sums\n\n\ndef test_plain():\n    assert sums.total(2) == 3\n',
  });
  write(repository, {
    'sums.py':
      'STRIDE_SIZE = 2\n\n\ndef total(n):\n    return 2 * n - 1 + total(n - STRIDE_SIZE) if n > 1 else n\n',
    'tests/test_sums.py': append(
      '\n\ndef test_deep():\n    assert sums.total(len("x" * 1500)) > sums.STRIDE_SIZE\n',
    ),
  });
  const store = newFolder();
  const [verdict] = await verifyIn(repository, { store, reproducer: 'test_deep' });
  expect(gist(verdict).findings, JSON.stringify(verdict.gaps)).toEqual(['open-path own-tests']);

  // This is what a run stores where the second look, and not the user, chose the test.
  const run = await openRun(store, 'last');
  run.record.options.claim.reproducer = undefined;
  expect(await replay(run, { store })).toMatchObject([{ showsAgain: true }]);
});

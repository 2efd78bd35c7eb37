import { expect, test } from 'vitest';
import { withStateGuard } from '../../src/search/explore/state-guard.ts';
import type { Worker } from '../../src/search/worker/worker.ts';

const options = { timeoutMs: 100 };

/** Answers with the time, or with nothing once `poison` has run in its process. */
function clock() {
  const state = { time: 1, stops: 0, isPoisoned: false };
  const worker: Worker = {
    call: async (inputs) =>
      inputs.map((input) => {
        state.isPoisoned ||= input === 'poison';
        return { input, result: state.isPoisoned ? null : state.time };
      }),
    async stop() {
      state.stops++;
      state.isPoisoned = false;
      return '';
    },
  };
  return { state, worker };
}

test('an input that spoils the process costs no other its answer', async () => {
  const guarded = await withStateGuard(clock().worker, ['valid'], options);
  const seen = await guarded.call(['a', 'poison', 'b', 'c'], options);
  expect(seen.map(({ result }) => result)).toEqual([1, null, 1, 1]);
});

test('an answer that changes by itself costs one process', async () => {
  const { state, worker } = clock();
  const guarded = await withStateGuard(worker, ['valid'], options);
  state.time++;
  for (const inputs of [[], ['a', 'b', 'c'], ['d', 'e']])
    expect(await guarded.call(inputs, options)).toHaveLength(inputs.length);
  expect(state.stops).toBe(1);
});

import { expect, test } from 'vitest';
import { BENCHMARK_TIMEOUT_MS, benchmark, expectUnaidedScore } from './benchmark.ts';

test('each release gets the outcome that it is labelled with', {
  timeout: BENCHMARK_TIMEOUT_MS,
}, async () => {
  expect(await benchmark('known.js', 'npm')).toMatch(/^[1-9]\d* right, 0 wrong$/m);
});

test('the search keeps its score', { timeout: BENCHMARK_TIMEOUT_MS }, () =>
  expectUnaidedScore('npm', { inputs: 3000, caught: 99, breaksSeen: 99, flawed: [] }),
);

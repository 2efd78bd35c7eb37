import { expect, test } from 'vitest';
import { BENCHMARK_TIMEOUT_MS, benchmark, expectUnaidedScore } from './benchmark.ts';

test('each release gets the outcome that it is labelled with', {
  timeout: BENCHMARK_TIMEOUT_MS,
}, async () => {
  expect(await benchmark('known.js', 'npm')).toMatch(/^[1-9]\d* right, 0 wrong$/m);
});

test('the search keeps its score', { timeout: BENCHMARK_TIMEOUT_MS }, () =>
  expectUnaidedScore('npm', {
    inputs: 3000,
    caught: 15,
    breaksSeen: 6,
    flawed: ['pkg:npm/%40braintree/sanitize-url@6.0.2', 'pkg:npm/semver@7.5.4', 'pkg:npm/url-parse@1.5.3'],
  }),
);

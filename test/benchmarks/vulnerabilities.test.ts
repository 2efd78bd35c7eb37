import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { caseFolders } from '../suite/cases.ts';
import { ROOT } from '../support/cases.ts';
import { BENCHMARK_TIMEOUT_MS, benchmark } from './benchmark.ts';

// The benchmark's other cases are in the bundled suite, which has tests of its own.
test.each(caseFolders(join(ROOT, 'benchmarks/vulnerabilities')))(
  'each fix of %s gets the outcome that it is labelled with',
  { timeout: BENCHMARK_TIMEOUT_MS },
  async (name) => {
    expect(await benchmark('vulnerabilities.js', basename(name))).toMatch(/^[1-9]\d* right, 0 wrong$/m);
  },
);

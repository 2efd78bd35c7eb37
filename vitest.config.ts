import { defineConfig } from 'vitest/config';
import { SlowestFirst } from './test/support/slowest-first.ts';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/scratch.ts',
    maxWorkers: 2,
    sequence: { sequencer: SlowestFirst },
    // Tests start real sandboxes. These bounds only catch a hang.
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
});

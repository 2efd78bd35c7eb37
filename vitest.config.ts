import { defineConfig } from 'vitest/config';
import { SlowestFirst } from './test/support/slowest-first.ts';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/scratch.ts',
    // One more than two cores, to use the time that a test waits for a timeout or a download.
    maxWorkers: 3,
    sequence: { sequencer: SlowestFirst },
    // Tests start real sandboxes. These bounds only catch a hang.
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
});

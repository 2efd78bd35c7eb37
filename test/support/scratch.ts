import { chmodSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { removeFolder } from '../../src/sandbox/folders.ts';

declare module 'vitest' {
  interface ProvidedContext {
    scratch: string;
  }
}

/** One folder for all that the tests write, with a cache of their own in it. */
export default function setup(project: TestProject) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'patchassay-tests-')));
  // Some tests run as another user.
  chmodSync(scratch, 0o755);
  process.env.PATCHASSAY_CACHE = join(scratch, 'cache');
  process.env.PATCHASSAY_STORE = join(scratch, 'store');
  // The test files already keep every core busy.
  process.env.PATCHASSAY_JOBS = '1';
  // Most tests are not about rare flaws. Those that are, and the bundled cases, clear this.
  process.env.PATCHASSAY_REPEATS = '5';
  project.provide('scratch', scratch);
  return () => removeFolder(scratch);
}

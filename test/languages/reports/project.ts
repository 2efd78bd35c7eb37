import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { TestResult } from '../../../src/languages/common/reports/test-report.ts';

/** A folder of files that lasts for one test, and a way to run commands in it. */
export function project(files: Record<string, string>) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'patchassay-')));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  const run = (command: string, variables: Record<string, string> = {}) =>
    spawnSync('sh', ['-c', command], {
      cwd: root,
      env: { PATH: process.env.PATH, HOME: process.env.HOME, ...variables },
      encoding: 'utf8',
    });
  return { root, run };
}

/** Each id with its status, and `container` where that is set. */
export function statuses(tests: TestResult[] = []): Record<string, string> {
  return Object.fromEntries(tests.map((test) => [test.id, test.container ? 'container' : test.status]));
}

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type HookJob, JOB_FILE } from './contract.ts';

// The hook runs as one CommonJS bundle.
export const job = JSON.parse(readFileSync(join(__dirname, JOB_FILE), 'utf8')) as HookJob;
export const { limits } = job;

const ownTests = new Set(job.ownTests);
export const isOwnTest = (file: string): boolean => ownTests.has(file);

/** Nothing that goes wrong in the hook may reach a test. */
export function quietly<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

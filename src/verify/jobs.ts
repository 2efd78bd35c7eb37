import { availableParallelism, totalmem } from 'node:os';
import type { Case } from '../case/case.ts';
import { InputError } from '../verdict/input-error.ts';

const MOST_JOBS = 256;

/** How many builds and checks run side by side. Unless told, each has a core and all the memory that it may use. */
export function jobsFor({ limits }: Case, asked: number | undefined): number {
  const fromEnvironment = process.env.PATCHASSAY_JOBS;
  const jobs = asked ?? (fromEnvironment ? Number(fromEnvironment) : undefined);
  if (jobs === undefined) {
    const memory = Math.min(totalmem(), process.constrainedMemory() || Infinity);
    return Math.max(1, Math.min(availableParallelism(), Math.floor(memory / limits.memoryBytes)));
  }
  if (Number.isInteger(jobs) && jobs >= 1 && jobs <= MOST_JOBS) return jobs;
  const name = asked === undefined ? 'PATCHASSAY_JOBS' : '--jobs';
  throw new InputError(`${name} must be a whole number from 1 to ${MOST_JOBS}.`);
}

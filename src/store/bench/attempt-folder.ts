import { existsSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { runFolder } from '../store.ts';
import { writeWhole } from '../write-whole.ts';
import type { Attempt } from './attempt.ts';

/** It holds an attempt's prompt, trace, patch and verdict. */
export const attemptFolder = (store: string, trace: string): string => join(store, 'attempts', trace);

/** Brings the row and the verdict in an attempt's folder up to date, if it has a folder. */
export async function keepAttempt(store: string, attempt: Attempt): Promise<void> {
  const folder = attempt.trace && attemptFolder(store, attempt.trace);
  if (!folder || !existsSync(folder)) return;
  const verdict =
    attempt.status === 'graded' && attempt.run && join(runFolder(store, attempt.run), 'verdict.json');
  if (verdict && existsSync(verdict)) await writeWhole(join(folder, 'verdict.json'), await readFile(verdict));
  else await rm(join(folder, 'verdict.json'), { force: true });
  await writeWhole(join(folder, 'attempt.json'), `${JSON.stringify(attempt, null, 2)}\n`);
}

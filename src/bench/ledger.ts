import { existsSync } from 'node:fs';
import { appendFile, rm } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import { type Attempt, type AttemptKey, keyOf } from '../store/bench/attempt.ts';
import { attemptsFile, regradedFile, supersededFile, waitingFile } from '../store/bench/layout.ts';
import { type AttemptRows, readAttempts } from '../store/bench/read-attempts.ts';
import { writeWhole } from '../store/write-whole.ts';

/**
 * A benchmark's attempts. Wherever a kill falls, `attempts.jsonl` holds each attempt at most once, and every
 * attempt that was handed in is there or in `waiting.jsonl`.
 */
export interface Ledger {
  /** Each attempt as it now stands, waiting ones included. */
  all(): Attempt[];
  find(key: AttemptKey): Attempt | undefined;
  isWaiting(key: AttemptKey): boolean;
  /** Takes in attempts that have no result yet. */
  enter(attempts: Attempt[]): Promise<void>;
  record(attempts: Attempt[]): Promise<void>;
  /** Puts regraded rows in place of the old ones. Until then, a report shows the old grading whole. */
  settle(): Promise<void>;
}

const asLines = (attempts: Iterable<Attempt>): string[] =>
  [...attempts].map((row) => `${JSON.stringify(row)}\n`);

const isSame = (a: Attempt, b: Attempt): boolean =>
  isDeepStrictEqual(JSON.parse(JSON.stringify(a)), JSON.parse(JSON.stringify(b)));

async function append(file: string, attempts: Attempt[]): Promise<void> {
  if (attempts.length > 0) await appendFile(file, asLines(attempts).join(''), { flush: true });
}

/** Reads a file of rows and writes it back clean, so that no row is appended to a line that a kill cut short. */
async function recover(file: string, folder: string): Promise<Map<string, Attempt>> {
  if (!existsSync(file)) return new Map();
  const { attempts, doubled }: AttemptRows = await readAttempts(file);
  if (file === attemptsFile(folder)) await append(supersededFile(folder), doubled);
  await writeWhole(file, asLines(attempts));
  return new Map(attempts.map((attempt) => [keyOf(attempt), attempt]));
}

export async function openLedger(folder: string): Promise<Ledger> {
  const recorded = await recover(attemptsFile(folder), folder);
  const regraded = await recover(regradedFile(folder), folder);
  const waiting = await recover(waitingFile(folder), folder);
  for (const key of recorded.keys()) waiting.delete(key);
  // A row that was removed by hand takes its regrade with it.
  for (const key of regraded.keys()) if (!recorded.has(key)) regraded.delete(key);
  const current = (key: string): Attempt | undefined =>
    regraded.get(key) ?? recorded.get(key) ?? waiting.get(key);

  const keepWaiting = (): Promise<void> =>
    waiting.size > 0
      ? writeWhole(waitingFile(folder), asLines(waiting.values()))
      : rm(waitingFile(folder), { force: true });

  return {
    all: () => [...recorded.keys(), ...waiting.keys()].flatMap((key) => current(key) ?? []),
    find: (key) => current(keyOf(key)),
    isWaiting: (key) => waiting.has(keyOf(key)),
    async enter(attempts) {
      for (const attempt of attempts) if (!current(keyOf(attempt))) waiting.set(keyOf(attempt), attempt);
      await keepWaiting();
    },
    async record(attempts) {
      const first = attempts.filter((attempt) => !recorded.has(keyOf(attempt)));
      const again = attempts.filter(
        (attempt) => recorded.has(keyOf(attempt)) && !isSame(attempt, current(keyOf(attempt)) as Attempt),
      );
      await append(attemptsFile(folder), first);
      await append(regradedFile(folder), again);
      for (const attempt of first) {
        recorded.set(keyOf(attempt), attempt);
        waiting.delete(keyOf(attempt));
      }
      for (const attempt of again) regraded.set(keyOf(attempt), attempt);
    },
    async settle() {
      const replaced = [...regraded].flatMap(([key, attempt]) => {
        const old = recorded.get(key);
        recorded.set(key, attempt);
        return old && (old.status !== attempt.status || old.run !== attempt.run) ? [old] : [];
      });
      if (regraded.size > 0) {
        await append(supersededFile(folder), replaced);
        await writeWhole(attemptsFile(folder), asLines(recorded.values()));
      }
      regraded.clear();
      await rm(regradedFile(folder), { force: true });
      await keepWaiting();
    },
  };
}

import { existsSync, lstatSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import sqlite, { type Database } from 'node-sqlite3-wasm';

const FORMAT = 1;
const LONGEST_WAIT_MS = 3000;
const ABANDONED_AFTER_MS = 3_600_000;

// Trigrams find any part of a word, which suits code and paths.
const TABLES = `
  CREATE TABLE sources (key TEXT PRIMARY KEY, listing TEXT NOT NULL);
  CREATE TABLE texts (id INTEGER PRIMARY KEY, key TEXT NOT NULL, field TEXT NOT NULL, body TEXT NOT NULL);
  CREATE INDEX texts_by_key ON texts (key);
  CREATE VIRTUAL TABLE words USING fts5 (body, content = texts, content_rowid = id, tokenize = trigram);
  CREATE TRIGGER added AFTER INSERT ON texts BEGIN INSERT INTO words (rowid, body) VALUES (new.id, new.body); END;
  CREATE TRIGGER removed AFTER DELETE ON texts BEGIN
    INSERT INTO words (words, rowid, body) VALUES ('delete', old.id, old.body); END;
  PRAGMA user_version = ${FORMAT};`;

function removeIndex(file: string): void {
  for (const ending of ['', '-journal', '.lock']) rmSync(file + ending, { recursive: true, force: true });
}

export const forgetIndex = (store: string): void => removeIndex(join(store, 'index.sqlite'));

function isAbandoned(lock: string): boolean {
  try {
    const [host, pid] = readlinkSync(lock).split(' ');
    if (Date.now() - lstatSync(lock).mtimeMs > ABANDONED_AFTER_MS) return true;
    return host === hostname() && !process.kill(Number(pid), 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

/** SQLite's own lock is a folder here, which a killed process leaves for ever. Ours names its owner. */
async function claim(file: string, lock: string): Promise<boolean> {
  for (const start = Date.now(); Date.now() - start < LONGEST_WAIT_MS; await sleep(50)) {
    if (isAbandoned(lock)) {
      removeIndex(file);
      rmSync(lock, { force: true });
    }
    try {
      symlinkSync(`${hostname()} ${process.pid}`, lock);
      return true;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') return false;
    }
  }
  return false;
}

async function using<T>(file: string | undefined, work: (database: Database) => Promise<T>): Promise<T> {
  const database = new sqlite.Database(file);
  try {
    const version = database.get('PRAGMA user_version')?.user_version;
    if (version === 0) database.exec(TABLES);
    else if (version !== FORMAT) throw new sqlite.SQLite3Error('The index is of another release.');
    return await work(database);
  } finally {
    database.close();
  }
}

/** The index holds nothing of its own. So a damaged one is made anew, and one in memory stands in for a busy one. */
export async function withIndex<T>(store: string, work: (database: Database) => Promise<T>): Promise<T> {
  const [file, lock] = [join(store, 'index.sqlite'), join(store, 'index.owner')];
  if (!existsSync(store) || !(await claim(file, lock).catch(() => false))) return using(undefined, work);
  const orElse = (other: () => Promise<T>) => (error: unknown) => {
    if (!(error instanceof sqlite.SQLite3Error)) throw error;
    removeIndex(file);
    return other();
  };
  try {
    return await using(file, work)
      .catch(orElse(() => using(file, work)))
      .catch(orElse(() => using(undefined, work)));
  } finally {
    rmSync(lock, { force: true });
  }
}

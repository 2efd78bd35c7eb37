import { execFile } from 'node:child_process';
import {
  type BigIntStats,
  closeSync,
  constants,
  lchownSync,
  lstatSync,
  openSync,
  readdirSync,
  rmdirSync,
  unlinkSync,
} from 'node:fs';
import { relative } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { promisify } from 'node:util';

const MOST_IN_SMALL_FOLDER = 200;
const OPEN_FOLDER = constants.O_RDONLY | constants.O_DIRECTORY | constants.O_NOFOLLOW;

export const runProgram = promisify(execFile);

/** Where the system's own programs are, whatever the caller's PATH says. */
export const SYSTEM_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

const ENTRIES_A_TURN = 200;

export interface WalkEntry {
  /** Relative to the root of the walk. */
  path: string;
  /** The same, exactly: a name need not be UTF-8. */
  rawPath: Buffer;
  stats: BigIntStats;
}

export interface WalkOptions {
  /** True leaves a path out, with all below it. */
  skip?: (path: string) => boolean;
  /** Passes over what vanishes or cannot be read, for folders that a sandboxed command writes. */
  lenient?: boolean;
  /** Is told of each error that `lenient` passes over. */
  onPassedOver?: (error: NodeJS.ErrnoException) => void;
}

export const under = (root: string, rawPath: Buffer): Buffer =>
  Buffer.concat([Buffer.from(`${root}/`), rawPath]);

/** Lists all that is under a folder, in order and parents first. It never follows a link. */
export async function* walk(root: string, options: WalkOptions = {}): AsyncGenerator<WalkEntry> {
  // Blocking calls cost a fraction of a trip to the thread pool, so it makes them in short bursts.
  const attempt = <T>(call: () => T): T | undefined => {
    try {
      return call();
    } catch (error) {
      if (!options.lenient) throw error;
      options.onPassedOver?.(error as NodeJS.ErrnoException);
      return undefined;
    }
  };
  const pending: Buffer[] = [];
  const enter = (prefix: Buffer): void => {
    const names = attempt(() => readdirSync(under(root, prefix), { encoding: 'buffer' })) ?? [];
    for (const name of names.sort(Buffer.compare).reverse()) pending.push(Buffer.concat([prefix, name]));
  };
  enter(Buffer.alloc(0));
  for (let seen = 1; pending.length > 0; seen++) {
    if (seen % ENTRIES_A_TURN === 0) await nextTurn();
    const rawPath = pending.pop() as Buffer;
    const path = rawPath.toString();
    const stats = !options.skip?.(path) && attempt(() => lstatSync(under(root, rawPath), { bigint: true }));
    if (!stats) continue;
    yield { path, rawPath, stats };
    if (stats.isDirectory()) enter(Buffer.concat([rawPath, Buffer.from('/')]));
  }
}

/** What `look` gives, or nothing if it throws. For files and processes that may be gone. */
export function unlessFailing<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

export function isWithin(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== '..' && !route.startsWith('../');
}

export async function runSystemProgram(name: string, ...args: string[]): Promise<void> {
  await runProgram(name, args, { env: { PATH: SYSTEM_PATH } });
}

/**
 * Visits all of a small folder, children first and itself last, for less than it costs to start `rm` or `chown`.
 * False means that it gave up part way, at a large tree or at any error, and leaves the job to such a program.
 */
export function visitIfSmall(root: string, visit: (path: Buffer, isFolder: boolean) => void): boolean {
  let room = MOST_IN_SMALL_FOLDER;
  const descend = (folder: Buffer): void => {
    const descriptor = openSync(folder, OPEN_FOLDER);
    try {
      // Named through the open folder, so that a link put in its place meanwhile leads nowhere.
      const prefix = Buffer.from(`/proc/self/fd/${descriptor}/`);
      const entries = readdirSync(prefix, { encoding: 'buffer', withFileTypes: true });
      room -= entries.length;
      if (room < 0) throw new RangeError('too many entries');
      for (const entry of entries) {
        const path = Buffer.concat([prefix, entry.name]);
        if (entry.isDirectory()) descend(path);
        else visit(path, false);
      }
    } finally {
      closeSync(descriptor);
    }
    visit(folder, true);
  };
  try {
    descend(Buffer.from(root));
    return true;
  } catch {
    return false;
  }
}

/** Sandboxed code can leave folders with no permissions, or deeper than `fs.rm` can name. */
export async function removeFolder(folder: string): Promise<void> {
  if (visitIfSmall(folder, (path, isFolder) => (isFolder ? rmdirSync : unlinkSync)(path))) return;
  const script = 'rm -rf -- "$1" 2>/dev/null || { chmod -R u+rwX -- "$1"; rm -rf -- "$1"; }';
  await runSystemProgram('sh', '-c', script, 'sh', folder);
}

export async function giveFolder(folder: string, owner: number): Promise<void> {
  if (visitIfSmall(folder, (path) => lchownSync(path, owner, owner))) return;
  await runSystemProgram('chown', '-hR', `${owner}:${owner}`, '--', folder);
}

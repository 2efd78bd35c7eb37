import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { MARKER } from '../../../common/worker/marker.ts';
import type { Json } from '../../../common/worker/protocol.ts';
import type { StartWatcher } from '../watch.ts';
import { callers, wrap } from './wrap.ts';

const MOST_TOUCHES = 200;
const MOST_LINKS = 40;
const LONGEST_PATH = 4096;
const LOADER = /node:internal\/modules\/(?!run_main)|\/input\/node_modules\//;
const START_BYTES = 60;
const { closeSync, existsSync, lstatSync, mkdirSync, openSync, readlinkSync, readSync } = fs;
const { copyFileSync, unlinkSync, writeFileSync } = fs;
const realpath = fs.realpathSync.native;

// What each function does with its first arguments. `stat` and `realpath` are left out: that is how a fix looks first.
// A capital means that the last name is used itself, and not followed if it is a link.
const ACTIONS: Record<string, string[]> = {
  readFile: ['read'],
  createReadStream: ['read'],
  open: ['open'],
  writeFile: ['write'],
  appendFile: ['write'],
  createWriteStream: ['write'],
  truncate: ['write'],
  copyFile: ['read', 'write'],
  cp: ['read', 'write'],
  link: ['Read', 'Write'],
  symlink: ['', 'Write'],
  rename: ['Remove', 'Write'],
  mkdir: ['Write'],
  readdir: ['list'],
  opendir: ['list'],
  unlink: ['Remove'],
  rm: ['Remove'],
  rmdir: ['Remove'],
};

/** As the kernel resolves it, though the last names need not exist. Nothing if it climbs out of a missing folder. */
function resolveReally(path: string, follow: boolean, links = 0): string | undefined {
  if (follow && existsSync(path)) return realpath(path);
  const name = basename(path);
  if (name === '..') return existsSync(path) ? realpath(path) : undefined;
  const folder = links < MOST_LINKS ? resolveReally(dirname(path), true, links) : undefined;
  if (folder === undefined) return undefined;
  const real = join(folder, name);
  if (!follow || !lstatSync(real, { throwIfNoEntry: false })?.isSymbolicLink()) return real;
  const target = readlinkSync(real);
  return resolveReally(isAbsolute(target) ? target : `${folder}/${target}`, true, links + 1);
}

function textOf(path: unknown): string {
  if (path instanceof URL) return fileURLToPath(path);
  return typeof path === 'string' || Buffer.isBuffer(path) ? path.toString() : '';
}

const isForWriting = (flags: unknown): boolean =>
  typeof flags === 'number' ? (flags & 3) !== 0 : typeof flags === 'string' && /[wa+]/.test(flags);

function firstLineOf(file: string): string {
  const [descriptor, bytes] = [openSync(file, 'r'), Buffer.alloc(START_BYTES)];
  const text = bytes.toString('latin1', 0, readSync(descriptor, bytes, 0, START_BYTES, 0));
  closeSync(descriptor);
  return /[ -~]*/.exec(text.trim())?.[0].trim() ?? '';
}

/** What is told of a file that is read. With `plant`, a missing one is first made, as a copy of that of its name. */
function describeRead(file: string, plant: Record<string, string>, created: string[]): Json[] {
  try {
    if (Object.hasOwn(plant, basename(file)) && !existsSync(file)) {
      const model = plant[basename(file)] as string;
      mkdirSync(dirname(file), { recursive: true });
      if (existsSync(model)) copyFileSync(model, file);
      else writeFileSync(file, MARKER);
      created.push(file);
    }
    const stats = lstatSync(file, { throwIfNoEntry: false });
    return stats ? [{ start: stats.isFile() ? firstLineOf(file) : '' }] : [];
  } catch {
    return [];
  }
}

export const start: StartWatcher = ({ plant = {} }) => {
  let touches: Map<string, Json[]> | undefined;
  let created: string[] = [];
  let isFirst = true;

  const note = (kind: string, path: string): void => {
    if (
      !touches ||
      touches.size >= MOST_TOUCHES ||
      !path ||
      path.length > LONGEST_PATH ||
      path.includes('\0')
    )
      return;
    const action = kind.toLowerCase();
    const real = resolveReally(path, kind === action);
    if (real === undefined || touches.has(action + real)) return;
    const exists = lstatSync(real, { throwIfNoEntry: false }) !== undefined;
    if ((action === 'remove' && !exists) || LOADER.test(callers(14))) return;
    if (action === 'write' && !exists) created.push(real);
    // Unset meanwhile, since some of these functions call others that are watched.
    const noted = touches;
    touches = undefined;
    const more = action === 'read' ? describeRead(real, plant as Record<string, string>, created) : [];
    touches = noted.set(action + real, [action, real, resolve(path), ...more]);
  };
  for (const [name, kinds] of Object.entries(ACTIONS)) {
    const see = (args: unknown[]): void => {
      for (const [index, kind] of kinds.entries()) {
        if (kind === 'open') note(isForWriting(args[1]) ? 'write' : 'read', textOf(args[0]));
        else if (kind) note(kind, textOf(args[index]));
      }
    };
    wrap(fs, name, see);
    wrap(fs, `${name}Sync`, see);
    wrap(fs.promises, name, see);
  }
  syncBuiltinESMExports();

  return {
    before() {
      [touches, created] = [new Map(), []];
    },
    after() {
      const seen = [...(touches?.values() ?? [])];
      touches = undefined;
      // A probe may lay out its files when it is first called.
      for (const file of isFirst ? [] : created) {
        try {
          unlinkSync(file);
        } catch {
          // It is gone already, or is a folder, which the code may count on.
        }
      }
      isFirst = false;
      return seen.length > 0 ? seen : undefined;
    },
  };
};

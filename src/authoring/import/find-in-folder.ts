import { readdir } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { refuseUnreadable } from '../../store/json-file.ts';
import { InputError } from '../../verdict/input-error.ts';
import type { FolderFormat, Found, Item } from './format.ts';
import { ossFuzz } from './oss-fuzz/format.ts';
import { pvBench } from './pvbench/format.ts';

const FORMATS: FolderFormat[] = [pvBench, ossFuzz];
/** PVBench's cases lie this far below the root of its checkout. */
const DEEPEST = 3;
const MOST_FOLDERS = 100_000;

export async function findInFolder(root: string): Promise<Found> {
  const items: Item[] = [];
  const pending = [{ folder: root, depth: 0 }];
  for (const { folder, depth } of pending) {
    const entries = await readdir(folder, { withFileTypes: true }).catch((error: unknown) => {
      if (depth === 0) refuseUnreadable(folder, error);
      items.push({
        name: basename(folder),
        place: folder,
        read: async () => refuseUnreadable(folder, error),
      });
      return [];
    });
    const format = FORMATS.find(({ recognizes }) => recognizes(entries.map(({ name }) => name)));
    if (format) {
      const name = basename(resolve(folder));
      const item: Item = { name, place: folder, format, read: (options) => format.read(folder, options) };
      if (depth === 0) return { one: item };
      items.push(item);
    } else if (depth < DEEPEST) {
      const inner = entries.filter((entry) => entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name));
      for (const name of inner.map(({ name }) => name).sort())
        pending.push({ folder: join(folder, name), depth: depth + 1 });
    }
    if (pending.length > MOST_FOLDERS)
      throw new InputError(`${root} holds over 100,000 folders. Name the one with the cases.`);
  }
  if (!items.some(({ format }) => format))
    throw new InputError(
      `${root}: Neither this folder, nor any within ${DEEPEST} levels of it, is ${FORMATS.map(({ name }) => name).join(', or ')}. For a plan or SWE-bench instances, name the file.`,
    );
  return { many: items };
}

// Gives wheels and sdists one layout, with the modules at the root and no version in any path. Two releases
// then differ only where their files do.

import { existsSync } from 'node:fs';
import { lstat, readdir, rename, rm, rmdir } from 'node:fs/promises';
import { join } from 'node:path';

// Where sdists keep their modules, by convention. Those that ship Python 2 too have it in `lib`.
const IMPORT_ROOTS = ['src', 'lib3', 'python3', 'lib', 'python'];

const isFolder = async (path: string): Promise<boolean> =>
  (await lstat(path).catch(() => undefined))?.isDirectory() ?? false;

const isPackage = (folder: string): boolean => existsSync(join(folder, '__init__.py'));

/** Moves a folder's content into another. What would replace a file stays behind. */
async function moveContent(from: string, to: string): Promise<void> {
  for (const name of await readdir(from)) {
    const [source, target] = [join(from, name), join(to, name)];
    if (!existsSync(target)) await rename(source, target);
    else if ((await isFolder(source)) && (await isFolder(target))) await moveContent(source, target);
  }
  if ((await readdir(from)).length === 0) await rmdir(from);
}

/** Returns the tree's root. */
export async function arrangeWheel(folder: string): Promise<string> {
  for (const entry of await readdir(folder)) {
    const [, name, suffix] = /^([^-]+)-.+\.(dist-info|data)$/.exec(entry) ?? [];
    const path = join(folder, entry);
    if (!name || !(await isFolder(path))) continue;
    // It repeats each file's hash, and so would repeat each change.
    if (suffix === 'dist-info') await rm(join(path, 'RECORD'), { force: true, recursive: true });
    for (const library of suffix === 'data' ? ['purelib', 'platlib'] : []) {
      if (await isFolder(join(path, library))) await moveContent(join(path, library), folder);
    }
    // Build tools differ in how they spell the name here.
    const steady = join(folder, `${name.toLowerCase().replaceAll('.', '_')}.${suffix}`);
    if (!existsSync(steady)) await rename(path, steady);
  }
  return folder;
}

async function isImportRoot(folder: string): Promise<boolean> {
  if (!(await isFolder(folder)) || isPackage(folder)) return false;
  return (await readdir(folder)).some(
    (name) => /\.(py|egg-info)$/.test(name) || isPackage(join(folder, name)),
  );
}

/** Returns the tree's root. Only the build knows for sure where the modules are, and it must not run. */
export async function arrangeSdist(folder: string): Promise<string> {
  const [first = '', ...others] = await readdir(folder);
  const root = others.length === 0 && (await isFolder(join(folder, first))) ? join(folder, first) : folder;
  for (const name of IMPORT_ROOTS) {
    if (!(await isImportRoot(join(root, name)))) continue;
    await moveContent(join(root, name), root);
    break;
  }
  return root;
}

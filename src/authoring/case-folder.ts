import { randomUUID } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { isWithin } from '../sandbox/folders.ts';
import { loadCase } from '../search/load-case.ts';
import { InputError } from '../verdict/input-error.ts';
import { caseText, type Draft } from './draft.ts';

export const CASE_FILE = 'case.yaml';
/** With a hyphen, no build tool takes the folder for a package of the project. */
export const DEFAULT_PARENT = 'security-cases';

/** The path with its links resolved, as far as it exists. `..` must lead where the case file says. */
const realPath = (path: string): string =>
  existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));

/** Where a new case goes. Nothing may be there but an empty folder. */
export async function chooseFolder(out: string | undefined, id: string): Promise<string> {
  if (out?.trim() === '') throw new InputError('--out needs the name of a folder.');
  const name = out ?? join(DEFAULT_PARENT, id);
  const folder = realPath(resolve(name));
  const entries = await readdir(folder).catch(({ code }: NodeJS.ErrnoException) => {
    if (code === 'ENOENT') return [];
    throw new InputError(`${name} cannot be a case's folder (${code}). Choose another with --out.`);
  });
  if (entries.length > 0)
    throw new InputError(`${name} is not empty, and nothing is overwritten. Choose a new folder with --out.`);
  // A shell that stands in a replaced folder no longer sees what is in it.
  if (folder === realpathSync('.'))
    throw new InputError('The case needs a folder of its own. Name a new one with --out.');
  return folder;
}

/** The `source` of a case in `folder`. The path is relative, so the two can move together. */
export function gitSource(folder: string, repository: string, rev: string): { git: string; rev: string } {
  const route = relative(folder, realpathSync(repository));
  return { git: route.startsWith('..') ? route : `./${route}`, rev };
}

async function fill(folder: string, draft: Draft): Promise<void> {
  for (const [path, { content, executable }] of draft.files) {
    const file = join(folder, path);
    if (!isWithin(folder, file)) throw new InputError(`${path} would lie outside the case's folder.`);
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, content, { flag: 'wx', mode: executable ? 0o777 : 0o666 });
  }
  await writeFile(join(folder, CASE_FILE), caseText(draft), { flag: 'wx' });
}

/** Writes a whole case that loads, or nothing. */
export async function writeCase(folder: string, draft: Draft): Promise<void> {
  // Beside its place, so that relative paths mean the same there.
  const staging = join(dirname(folder), `.patchassay-${randomUUID()}`);
  let firstMade: string | undefined;
  try {
    firstMade = await mkdir(staging, { recursive: true });
    await fill(staging, draft);
    await loadCase(staging);
    await rename(staging, folder);
  } catch (error) {
    if (firstMade) await rm(firstMade, { recursive: true, force: true });
    const { code, message } = error as NodeJS.ErrnoException;
    if (error instanceof InputError)
      throw new InputError(
        `The case would be invalid, so nothing was written.\n${message.replaceAll(`${staging}/`, '')}`,
      );
    throw code
      ? new InputError(`Cannot write ${folder} (${code}). Choose another folder with --out.`)
      : error;
  }
}

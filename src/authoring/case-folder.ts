import { randomUUID } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { mkdir, readdir, rename, rmdir, writeFile } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { isWithin, removeFolder } from '../sandbox/folders.ts';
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

const unwritable = (folder: string, code?: string): InputError =>
  new InputError(`Cannot write ${folder} (${code}). Choose another folder with --out.`);

/**
 * Gives `work` a path beside `folder`, where relative paths mean the same. Afterwards nothing is left there, nor any
 * empty folder made for it.
 */
export async function withStaging<T>(folder: string, work: (staging: string) => Promise<T>): Promise<T> {
  const staging = join(dirname(folder), `.patchassay-${randomUUID()}`);
  const firstMade = await mkdir(staging, { recursive: true }).catch(({ code }: NodeJS.ErrnoException) => {
    throw unwritable(folder, code);
  });
  try {
    return await work(staging);
  } finally {
    if (existsSync(staging)) await removeFolder(staging);
    for (let made = dirname(staging); firstMade && isWithin(firstMade, made); made = dirname(made))
      await rmdir(made).catch(() => {});
  }
}

/** A case names a local repository by a relative path, so that the two can move together. */
function seenFrom(folder: string, repository: string): string {
  if (!isAbsolute(repository)) return repository;
  const route = relative(folder, realpathSync(repository));
  return route.startsWith('..') ? route : `./${route}`;
}

async function fill(folder: string, { fields, comments, files }: Draft): Promise<void> {
  for (const [path, { content, executable }] of files) {
    const file = join(folder, path);
    if (!isWithin(folder, file)) throw new InputError(`${path} would lie outside the case's folder.`);
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, content, { flag: 'wx', mode: executable ? 0o777 : 0o666 });
  }
  const source = { ...fields.source, git: seenFrom(folder, fields.source.git) };
  const text = caseText({ fields: { version: 1, ...fields, source }, comments });
  await writeFile(join(folder, CASE_FILE), text, { flag: 'wx' });
}

/** Writes a whole case that loads, or nothing. */
export function writeCase(folder: string, draft: Draft): Promise<void> {
  return withStaging(folder, async (staging) => {
    try {
      await fill(staging, draft);
      await loadCase(staging);
      await rename(staging, folder);
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      if (!(error instanceof InputError)) throw code ? unwritable(folder, code) : error;
      const problems = message.replaceAll(`${staging}/`, '');
      throw new InputError(`The case would be invalid, so nothing was written.\n${problems}`);
    }
  });
}

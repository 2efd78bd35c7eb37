import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import type { Case, KnownPatch } from '../case/case.ts';
import { loadCase } from '../search/load-case.ts';
import { probesOfCase } from '../search/sources/from-case.ts';
import { MIB, readBoundedFile } from '../store/json-file.ts';
import { InputError } from '../verdict/input-error.ts';
import { provingPatches } from '../verify/validate.ts';

const MOST_DEPTH = 8;
const MOST_FOLDERS = 100_000;
const CASE_FILE = /^case\.ya?ml$/i;

export interface SoundEntry {
  id: string;
  file: string;
  case: Case;
  proving: KnownPatch[];
}

/** A case of a suite. One with a `problem` is refused without being run. */
export type SuiteEntry = SoundEntry | { id: string; file: string; case?: Case; problem: string };

/** Links are followed, since that is how a suite is put together from others. A case's own folders are not entered. */
async function findCaseFiles(suite: string, out?: string): Promise<string[]> {
  const seen = new Set(out === undefined ? [] : [await realpath(out).catch(() => out)]);
  const visit = async (folder: string, depth: number): Promise<string[]> => {
    const real = await realpath(folder);
    if (seen.has(real)) return [];
    if (seen.add(real).size > MOST_FOLDERS || depth > MOST_DEPTH)
      throw new InputError(`${folder}: A suite may have 100,000 folders, nested ${MOST_DEPTH} deep.`);
    const entries = (await readdir(folder, { withFileTypes: true })).sort((a, b) =>
      a.name < b.name ? -1 : 1,
    );
    const files = entries.filter(({ name }) => CASE_FILE.test(name)).map(({ name }) => join(folder, name));
    if (files.length > 0) return files;
    for (const entry of entries.filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')) {
      const path = join(folder, entry.name);
      if ((entry.isSymbolicLink() ? await stat(path) : entry).isDirectory())
        files.push(...(await visit(path, depth + 1)));
    }
    return files;
  };
  try {
    return (await stat(suite)).isFile() ? [suite] : await visit(suite, 0);
  } catch (error) {
    const { code, path } = error as NodeJS.ErrnoException;
    if (!path) throw error;
    throw new InputError(
      `${path}: ${code === 'ENOENT' ? 'This does not exist' : `This cannot be read (${code})`}.`,
    );
  }
}

/** So that the attempts at a case with a mistake in it are counted, and not taken for unknown ids. */
async function guessId(file: string): Promise<string> {
  const text = await readBoundedFile(file, MIB).then(String, () => '');
  return /^\uFEFF?id:\s*["']?([\w.-]+)/m.exec(text)?.[1] ?? basename(dirname(resolve(file)));
}

async function readEntry(file: string): Promise<SuiteEntry> {
  let theCase: Case | undefined;
  try {
    theCase = await loadCase(file);
    await probesOfCase(theCase);
    return { id: theCase.id, file, case: theCase, proving: provingPatches(theCase, theCase.id) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { id: theCase?.id ?? (await guessId(file)), file, case: theCase, problem: error.message };
  }
}

/** Every case under a folder, by its id. */
export async function readSuite(suite: string, out?: string): Promise<Map<string, SuiteEntry>> {
  if (out !== undefined && resolve(suite) === resolve(out))
    throw new InputError('--out must be another folder than the suite.');
  const entries = new Map<string, SuiteEntry>();
  for (const file of await findCaseFiles(suite, out)) {
    const entry = await readEntry(file);
    const twin = entries.get(entry.id);
    if (twin) throw new InputError(`${twin.file} and ${file} have the same id, ${entry.id}. Change one.`);
    entries.set(entry.id, entry);
  }
  if (entries.size === 0)
    throw new InputError(
      `${suite} holds no case. A suite is a folder with a case.yaml in each case's folder.`,
    );
  return entries;
}

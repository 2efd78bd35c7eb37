import { realpath, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { MAX_PATCH_BYTES } from '../../patch/limits.ts';
import { walk } from '../../sandbox/folders.ts';
import { readBoundedFile, refuseUnreadable } from '../../store/json-file.ts';
import { InputError } from '../../verdict/input-error.ts';
import type { Prediction } from './rows.ts';

const DIFF = /\.(diff|patch)$/i;
const MOST_ENTRIES = 1_000_000;
const inNumberOrder = new Intl.Collator('en', { numeric: true }).compare;

async function listDiffs(folder: string, out: string): Promise<string[]> {
  const [root, results] = await Promise.all([realpath(folder), realpath(out)]);
  const skip = (path: string): boolean => basename(path).startsWith('.') || join(root, path) === results;
  const paths: string[] = [];
  let entries = 0;
  for await (const { path, stats } of walk(root, { skip })) {
    if (++entries > MOST_ENTRIES)
      throw new InputError(`${folder}: A folder of diffs may hold 1,000,000 files.`);
    if (DIFF.test(path) && !stats.isDirectory()) paths.push(path);
  }
  return paths.sort(inNumberOrder);
}

/** One oversized diff fails one attempt, as it does in a file of predictions. */
async function readDiff(file: string): Promise<Uint8Array | undefined> {
  const { size } = await stat(file).catch((error: unknown) => refuseUnreadable(file, error));
  return size > MAX_PATCH_BYTES ? undefined : readBoundedFile(file, MAX_PATCH_BYTES);
}

/** Reads `[AGENT/]CASE.diff` and `[AGENT/]CASE/ANY.diff`. Several diffs in a case's folder are its repeats. */
export async function* readPredictionFolder(
  folder: string,
  out: string,
  isCase: (id: string) => boolean,
): AsyncGenerator<Prediction> {
  const paths = await listDiffs(folder, out).catch((error: unknown) => refuseUnreadable(folder, error));
  const repeats = new Map<string, number>();
  for (const path of paths) {
    const parent = dirname(path);
    const isInCaseFolder = isCase(basename(parent));
    const above = isInCaseFolder ? dirname(parent) : parent;
    const repeat = isInCaseFolder ? (repeats.get(parent) ?? 0) : 0;
    repeats.set(parent, repeat + 1);
    const stem = basename(path).replace(DIFF, '');
    yield {
      format: 'folder',
      // Where neither name is a case, the whole path tells the user more than either.
      id: isInCaseFolder ? basename(parent) : isCase(stem) ? stem : path,
      patch: await readDiff(join(folder, path)),
      agent: above === '.' ? undefined : above,
      repeat,
    };
  }
}

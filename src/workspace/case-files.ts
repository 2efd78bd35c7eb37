import { existsSync, realpathSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative } from 'node:path';
import type { Case } from '../case/case.ts';
import { isWithin } from '../sandbox/folders.ts';
import { sha256 } from './cache.ts';
import { type Snapshot, takeSnapshot } from './snapshot.ts';
import type { Workspace } from './workspace.ts';

const VISIBLE_FOLDERS = ['checks', 'inputs'];
const HIDDEN_FOLDER = 'hidden';
export const CASE_FOLDERS = [...VISIBLE_FOLDERS, HIDDEN_FOLDER];

/** The two versions of `$CASE_DIR`. */
export interface CaseFiles {
  visible: Snapshot;
  withHidden: Snapshot;
}

async function copyFolders(caseFolder: string, names: string[], to: string): Promise<Snapshot> {
  await mkdir(to, { recursive: true });
  const hashes: string[] = [];
  const files = new Set<string>();
  for (const name of names.filter((name) => existsSync(join(caseFolder, name, '.')))) {
    const copy = await takeSnapshot(join(caseFolder, name), join(to, name), () => false);
    hashes.push(name, copy.sha256);
    for (const file of copy.files) files.add(join(name, file));
  }
  return { folder: to, sha256: sha256(hashes.join()), files };
}

export async function copyCaseFiles(caseFolder: string, to: string): Promise<CaseFiles> {
  return {
    visible: await copyFolders(caseFolder, VISIBLE_FOLDERS, join(to, 'visible')),
    withHidden: await copyFolders(caseFolder, CASE_FOLDERS, join(to, 'with-hidden')),
  };
}

/** The names of the hidden files, which a patch must not be able to put in place ahead of a hidden check. */
export function hiddenNames({ visible, withHidden }: CaseFiles): Set<string> {
  return new Set(
    [...withHidden.files].filter((file) => !visible.files.has(file)).map((file) => basename(file)),
  );
}

/** Where one of a case's files has its place, though it may have been read from a copy. */
export const inCheckout = ({ copied }: Case, path: string): string =>
  copied && isWithin(copied.to, path) ? join(copied.from, relative(copied.to, path)) : path;

/** A case may live inside the project that it is about. These paths of the project would give its answers away. */
export function privatePaths(theCase: Case, checkout: string | undefined, others: string[]): string[] {
  if (!checkout) return [];
  const answers = [theCase.reference, theCase.firstFix, ...theCase.known.map(({ patch }) => patch)];
  return [theCase.file, join(theCase.folder, HIDDEN_FOLDER), theCase.image?.location, ...answers, ...others]
    .filter((path): path is string => path !== undefined && isAbsolute(path) && existsSync(path))
    .map((path) => inCheckout(theCase, join(realpathSync(dirname(path)), basename(path))))
    .filter((path) => path !== checkout && isWithin(checkout, path))
    .map((path) => relative(checkout, path));
}

/** A case that was written in a checkout since the base is no part of that checkout's patch. `tree` holds the checkout. */
export function isNewCaseFile(
  { source, leftOut, case: theCase }: Workspace,
  tree: string,
  path: string,
): boolean {
  const folder = dirname(path);
  // In a package's own folder, these names may as well be the product's.
  if (!CASE_FOLDERS.includes(basename(path)) || ['.', theCase.workdir].includes(folder)) return false;
  const isCase =
    existsSync(join(tree, folder, 'case.yaml')) || leftOut.includes(join(folder, basename(theCase.file)));
  return isCase && !existsSync(join(source.folder, path));
}

/** A case may live in the project that it is about. These are its folders there, of those with these names. */
function foldersInSource(theCase: Case, leftOut: string[], names: string[]): string[] {
  const file = leftOut.find((path) => basename(path) === basename(theCase.file));
  if (!file) return [];
  // In a package's own folder, these names may as well be the product's.
  const isShared = ['.', theCase.workdir].includes(dirname(file));
  const { checks, probes, fuzz, faults, compare } = theCase;
  const named = JSON.stringify([checks, probes, fuzz, faults, compare]);
  return names
    .filter((name) => !isShared || named.includes(`${name}/`))
    .map((name) => join(dirname(file), name));
}

/** Globs for the source's copy of the case's checks. A command may run that copy, and not the one in `$CASE_DIR`. */
export const checkFolders = (theCase: Case, leftOut: string[]): string[] =>
  foldersInSource(theCase, leftOut, VISIBLE_FOLDERS).map((path) => path.replace(/[^\w/.-]/g, '\\$&'));

/** The case's parts in the source. Its answers are never there. */
export function ownParts({ case: theCase, leftOut, source }: Workspace): string[] {
  const file = leftOut.find((path) => basename(path) === basename(theCase.file));
  const report =
    file && theCase.report ? [join(dirname(file), relative(theCase.folder, theCase.report))] : [];
  return [...foldersInSource(theCase, leftOut, [...VISIBLE_FOLDERS, 'patches']), ...report].filter(
    (path) => !path.startsWith('..') && existsSync(join(source.folder, path)),
  );
}

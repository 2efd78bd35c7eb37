import { constants, createReadStream } from 'node:fs';
import { access, readFile, stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { INSTALLED_FOLDERS } from '../languages/files.ts';
import { diffTrees } from '../patch/diff-trees.ts';
import { MAX_PATCH_BYTES } from '../patch/limits.ts';
import { removeFolder } from '../sandbox/folders.ts';
import { InputError } from '../verdict/input-error.ts';
import { selfAndParents } from './alterations.ts';
import { isNewCaseFile } from './case-files.ts';
import { takeSnapshot } from './snapshot.ts';
import type { HeadCommit } from './sources/merge.ts';
import { fetchSource, type Origin } from './sources/source.ts';
import type { Workspace } from './workspace.ts';

/** A patch that is known to exist. A tree becomes a diff once the base is at hand. */
export type PatchCandidate = { name: string } & (
  | { diff: Uint8Array }
  | { file: string }
  | { tree: TreeInput; commit?: HeadCommit }
);

/** One to fetch, or one that is written out already, as a merge is. */
export type TreeInput = Origin | { kind: 'written'; folder: string };

function refuseOversize(name: string, bytes: number): void {
  if (bytes > MAX_PATCH_BYTES)
    throw new InputError(`${name} is too large: a patch may hold ${MAX_PATCH_BYTES / 2 ** 20} MiB.`);
}

export async function readPatchStream(name: string, stream: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of stream) {
    bytes += chunk.length;
    refuseOversize(name, bytes);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Finds mistakes in what was asked for before any work starts. */
export async function findCandidate(
  input: string | { name: string; diff: string | Uint8Array },
): Promise<PatchCandidate> {
  if (typeof input !== 'string') {
    const diff = Buffer.from(input.diff);
    refuseOversize(input.name, diff.length);
    return { name: input.name, diff };
  }
  if (input.startsWith('pkg:')) return { name: input, tree: { kind: 'package', url: input } };
  const path = resolve(input);
  const name = basename(path);
  try {
    const stats = await stat(path);
    if (stats.isDirectory()) return { name, tree: { kind: 'folder', path } };
    refuseOversize(input, stats.size);
    await access(path, constants.R_OK);
    // A pipe, as from `<(git diff)`, has no size and can be read once only.
    return stats.isFile()
      ? { name, file: path }
      : { name, diff: await readPatchStream(input, createReadStream(path)) };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (!code) throw error;
    const cause =
      code === 'ENOENT' ? 'there is no such file or folder' : code === 'EACCES' ? 'permission denied' : code;
    throw new InputError(`Cannot read the patch ${input}: ${cause}.`);
  }
}

async function diffAgainstBase(workspace: Workspace, name: string, tree: TreeInput): Promise<Uint8Array> {
  const { source, leftOut, signal } = workspace;
  const { folder } = tree.kind === 'written' ? tree : await fetchSource(tree, workspace);
  const copy = workspace.newPath();
  // What happens to be installed in a working copy is no part of its patch.
  const isInstalled = (path: string): boolean =>
    tree.kind === 'folder' && INSTALLED_FOLDERS.includes(basename(path));
  const isLeftOut = (path: string): boolean =>
    leftOut.includes(path) || isInstalled(path) || isNewCaseFile(workspace, folder, path);
  try {
    await takeSnapshot(folder, copy, isLeftOut, signal);
    const hasInstalled = [...source.files].some((path) => [...selfAndParents(path)].some(isInstalled));
    const base = hasInstalled
      ? (await takeSnapshot(source.folder, `${copy}-base`, isInstalled, signal)).folder
      : source.folder;
    return await diffTrees({ base, patched: copy, signal });
  } catch (error) {
    throw error instanceof RangeError ? new InputError(`${name}: ${error.message}`) : error;
  } finally {
    await Promise.all([removeFolder(copy), removeFolder(`${copy}-base`)]);
  }
}

/** Every patch becomes a diff, so that it is applied, stored and replayed in one way. */
export async function readDiff(
  candidate: PatchCandidate,
  workspace: () => Promise<Workspace>,
): Promise<Uint8Array> {
  if ('diff' in candidate) return candidate.diff;
  if ('file' in candidate) return readFile(candidate.file);
  return diffAgainstBase(await workspace(), candidate.name, candidate.tree);
}

import { lstat, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { applyPatch, type FileChange } from '../../patch/apply.ts';
import { InputError } from '../../verdict/input-error.ts';
import { unmarked } from '../../verdict/input-text.ts';
import { ownParts } from '../../workspace/case-files.ts';
import { findCandidate, readDiff } from '../../workspace/patch-input.ts';
import { type Snapshot, takeSnapshot } from '../../workspace/snapshot.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { textsOfCase } from './case-fields.ts';
import { readText, type Text, type TextOrigin } from './texts.ts';

const MOST_FILES = 50_000;
const MOST_MIB = 256;

/** A folder, and what each of its plain files is. */
export interface OriginalFiles {
  folder: string;
  texts: Map<string, Text>;
}

export interface Patch {
  /** Its path or URL in the case. */
  origin: string;
  diff: Uint8Array;
  /** None if it does not apply, which a known patch may be meant to show. */
  applied?: { changes: FileChange[]; files: OriginalFiles };
}

/** All of a case that the copy is made from. */
export interface Original {
  source: OriginalFiles;
  caseFiles: OriginalFiles;
  patches: Patch[];
  report?: string;
  texts: Text[];
}

/** A case may live in its project. In the copy, its parts would be source like any other. */
async function sourceAlone(workspace: Workspace): Promise<Snapshot> {
  const { source, signal } = workspace;
  const parts = ownParts(workspace);
  if (parts.length === 0) return source;
  return takeSnapshot(source.folder, workspace.newPath(), (path) => parts.includes(path), signal);
}

export async function readOriginal(workspace: Workspace): Promise<Original> {
  const { case: theCase, signal } = workspace;
  const texts = textsOfCase(theCase);
  let bytes = 0;
  const read = async (folder: string, paths: Iterable<string>, place: TextOrigin): Promise<OriginalFiles> => {
    const files: OriginalFiles = { folder, texts: new Map() };
    for (const path of paths) {
      signal?.throwIfAborted();
      // A name that is not UTF-8 is not found, and its file is copied as it is.
      const stats = await lstat(join(folder, path)).catch(() => undefined);
      if (!stats?.isFile()) continue;
      bytes += stats.size;
      if (bytes > MOST_MIB * 2 ** 20 || texts.length > MOST_FILES)
        throw new InputError(
          `${theCase.id} is too large to disguise: the most is 50,000 files and ${MOST_MIB} MiB.`,
        );
      const text = readText(path, place, await readFile(join(folder, path), 'latin1'));
      files.texts.set(path, text);
      texts.push(text);
    }
    return files;
  };

  const tree = await sourceAlone(workspace);
  const source = await read(tree.folder, tree.files, 'source');
  const { withHidden } = workspace.caseFiles;
  const caseFiles = await read(withHidden.folder, withHidden.files, 'case');
  const patches: Patch[] = [];
  const { reference, firstFix, known } = theCase;
  for (const origin of new Set([reference, firstFix, ...known.map(({ patch }) => patch)])) {
    if (origin === undefined) continue;
    const diff = await readDiff(await findCandidate(origin), async () => workspace);
    const into = workspace.newPath();
    const base = workspace.source.folder;
    const result = await applyPatch({ patch: diff, base, into, workdir: theCase.workdir, signal });
    const changes = result.applied ? result.changes : undefined;
    const paths = changes?.map(({ path }) => path) ?? [];
    patches.push({
      origin,
      diff,
      applied: changes && { changes, files: await read(into, paths, 'patched') },
    });
  }
  const report = theCase.report && unmarked(await readFile(theCase.report)).toString('latin1');
  return { source, caseFiles, patches, report, texts };
}

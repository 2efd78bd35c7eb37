import { cp, mkdir, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { diffTrees } from '../../patch/diff-trees.ts';
import { takeSnapshot } from '../../workspace/snapshot.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { CASE_FILE } from '../case-folder.ts';
import { caseText } from '../draft.ts';
import { REPORT_FILE } from '../identity.ts';
import { renameFields, SOURCE_FOLDER, withoutAdvisoryIds } from './case-fields.ts';
import type { Original, OriginalFiles, Patch } from './original.ts';
import { type Renames, renameCompounds, renamePath, renameProse, renameText } from './rewrite.ts';

/** Copies a folder, or only these paths of it, with the new names. No link is followed. */
async function copyRenamed({ folder, texts }: OriginalFiles, to: string, renames: Renames, only?: string[]) {
  await mkdir(to, { recursive: true });
  if (!only) await takeSnapshot(folder, to, () => false);
  for (const path of only ?? []) {
    await mkdir(dirname(join(to, path)), { recursive: true });
    await cp(join(folder, path), join(to, path), { verbatimSymlinks: true });
  }
  for (const path of only ?? texts.keys()) {
    const text = texts.get(path);
    const content = text && renameText(text, renames);
    if (content === undefined) continue;
    if (content !== text?.content) await writeFile(join(to, path), content, 'latin1');
    await rename(join(to, path), join(to, renamePath(path, renames)));
  }
}

async function remake(
  workspace: Workspace,
  source: OriginalFiles,
  { diff, applied }: Patch,
  renames: Renames,
) {
  if (!applied) return Buffer.from(renameCompounds(Buffer.from(diff).toString('latin1'), renames), 'latin1');
  const pathsBut = (kind: string) =>
    applied.changes.filter((change) => change.kind !== kind).map(({ path }) => path);
  const [base, patched] = [workspace.newPath(), workspace.newPath()];
  await copyRenamed({ ...source, folder: workspace.source.folder }, base, renames, pathsBut('added'));
  await copyRenamed(applied.files, patched, renames, pathsBut('deleted'));
  return diffTrees({ base, patched, signal: workspace.signal });
}

/** Writes the whole case into a new folder. */
export async function writeCopy(
  workspace: Workspace,
  { source, caseFiles, patches, report }: Original,
  { folder, id, renames }: { folder: string; id: string; renames: Renames },
): Promise<void> {
  const theCase = workspace.case;
  await copyRenamed(caseFiles, folder, renames);
  await copyRenamed(source, join(folder, SOURCE_FOLDER), renames);

  await mkdir(join(folder, 'patches'));
  const paths = new Map<string, string>();
  for (const patch of patches) {
    const number = theCase.known.findIndex((known) => known.patch === patch.origin) + 1;
    const name = { [theCase.firstFix ?? '']: 'first-fix', [theCase.reference ?? '']: 'reference' }[
      patch.origin
    ];
    const path = `patches/${name ?? `known-${number}`}.diff`;
    await writeFile(join(folder, path), await remake(workspace, source, patch, renames));
    paths.set(patch.origin, path);
  }

  if (report)
    await writeFile(join(folder, REPORT_FILE), renameProse(withoutAdvisoryIds(report), renames), 'latin1');
  const copy = { id, report: report ? REPORT_FILE : undefined, patches: paths };
  const fields = renameFields(theCase, renames, copy);
  await writeFile(join(folder, CASE_FILE), caseText({ fields, comments: {} }));
}

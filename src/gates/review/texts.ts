import { join } from 'node:path';
import { isSource } from '../../evidence/changed-files.ts';
import type { FileTexts } from '../../syntax/edits.ts';
import { InputError } from '../../verdict/input-error.ts';
import { findCandidate, readDiff } from '../../workspace/patch-input.ts';
import { applyToSource, readPlainFile, readSource } from '../../workspace/plan.ts';
import type { Snapshot } from '../../workspace/snapshot.ts';
import { Unavailable } from '../../workspace/unavailable.ts';
import type { Workspace } from '../../workspace/workspace.ts';

const isProductSource = ({ protection }: Workspace, path: string): boolean =>
  isSource(path) && !protection.covers(path);

async function applyReference(workspace: Workspace, reference: string): Promise<FileTexts[]> {
  const patch = await readDiff(await findCandidate(reference), async () => workspace);
  const application = await applyToSource(workspace, patch);
  return (application.applied ? application.changes : [])
    .filter(({ kind, path }) => kind === 'modified' && isProductSource(workspace, path))
    .map(({ path }) => ({
      path,
      before: readSource(workspace.source, path),
      after: readPlainFile(join(application.into, path)),
    }));
}

const references = new WeakMap<Snapshot, Promise<FileTexts[]>>();

/** The source files that the case's reference changes, read once a run. None if it cannot be had. */
export function referenceTexts(workspace: Workspace): Promise<FileTexts[]> {
  const { source, case: theCase } = workspace;
  if (!theCase.reference) return Promise.resolve([]);
  const texts =
    references.get(source) ??
    applyReference(workspace, theCase.reference).catch((error: unknown) => {
      if (error instanceof Unavailable || error instanceof InputError) return [];
      throw error;
    });
  references.set(source, texts);
  return texts;
}

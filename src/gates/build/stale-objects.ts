import { join } from 'node:path';
import { BUILD_RULES } from '../../languages/registries.ts';
import { selfAndParents } from '../../workspace/alterations.ts';
import type { TreeEdit } from '../../workspace/lay.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** Saves a file of the base again, unchanged but for its time. */
export const resave = ({ source }: Workspace, path: string): TreeEdit => ({
  path,
  action: 'copy',
  from: join(source.folder, path),
});

/** `setup` may have compiled the base. These edits make each file that must be read again newer than what it made. */
export function refreshSources(workspace: Workspace, altered: string[], edits: TreeEdit[]): TreeEdit[] {
  if (!workspace.case.setup) return [];
  const edited = edits.map(({ path, action }) => ({
    path,
    comesOrGoes: action === 'remove' || !workspace.source.files.has(path),
  }));
  const tests = BUILD_RULES.flatMap(({ staleAfter }) => staleAfter?.(edited) ?? []);
  const spared = new Set([...altered, ...edits.map(({ path }) => path)]);
  const isSpared = (path: string): boolean => [...selfAndParents(path)].some((part) => spared.has(part));
  return [...workspace.source.files]
    .filter((path) => tests.some((isStale) => isStale(path)) && !isSpared(path))
    .map((path) => resave(workspace, path));
}

import { basename, join } from 'node:path';
import { isBuildScript, isCFile, isCSource } from '../../languages/c/source-lists.ts';
import { selfAndParents } from '../../workspace/alterations.ts';
import type { Edit } from '../../workspace/lay.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** Saves a file of the base again, unchanged but for its time. */
export const resave = ({ source }: Workspace, path: string): Edit => ({
  path,
  action: 'copy',
  from: join(source.folder, path),
});

/**
 * `setup` may have compiled the base, and many Makefiles do not know that objects depend on headers and on
 * flags. After a change to those, every C source is made newer than its object. And CMake expands a `file(GLOB)`
 * anew only once its lists have changed.
 */
export function refreshSources(workspace: Workspace, altered: string[], edits: Edit[]): Edit[] {
  const isUntracked = ({ path }: Edit): boolean =>
    isBuildScript(path) || /\.(inc|def)$/.test(path) || (isCFile(path) && !isCSource(path));
  const comesOrGoes = (edit: Edit): boolean =>
    isCSource(edit.path) && (edit.action === 'remove' || !workspace.source.files.has(edit.path));
  if (!workspace.case.setup) return [];
  const [mustCompile, mustConfigure] = [edits.some(isUntracked), edits.some(comesOrGoes)];
  const isStale = (path: string): boolean =>
    isCSource(path) ? mustCompile : mustConfigure && basename(path) === 'CMakeLists.txt';
  const spared = new Set([...altered, ...edits.map(({ path }) => path)]);
  const isSpared = (path: string): boolean => [...selfAndParents(path)].some((part) => spared.has(part));
  return [...workspace.source.files]
    .filter((path) => isStale(path) && !isSpared(path))
    .map((path) => resave(workspace, path));
}

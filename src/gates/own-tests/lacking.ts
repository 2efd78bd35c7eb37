import { baseLines, changedFiles, isSource } from '../../evidence/changed-files.ts';
import type { PatchedTree } from '../../evidence/gate.ts';
import type { TreeEdit } from '../../workspace/lay.ts';
import { textOf } from '../../workspace/plan.ts';
import { newNamesIn, type Versions } from './new-names.ts';

/** What the base lacks, and so what a test could fail for with no flaw in sight. */
export interface Lacking {
  /** The base's text of the files that the patch changes. */
  oldCode: string;
  newNames: Set<string>;
  /** The patch's test files. */
  testFiles: Versions[];
  /** Files that only the patched tree has. */
  newFiles: string[];
}

/** `laid` is what the base is given of the patch. */
export function findLacking(patched: PatchedTree, laid: TreeEdit[]): Lacking {
  const { workspace, changes } = patched;
  const isLaid = (path: string): boolean => laid.some((edit) => edit.path === path);
  const code = changedFiles(patched).map(({ path, before, after }) => ({
    path,
    before: before.join('\n'),
    after: after.join('\n'),
  }));
  return {
    oldCode: code.map(({ before }) => before).join('\n'),
    newNames: newNamesIn(code),
    testFiles: laid
      .filter(({ path }) => isSource(path) && workspace.protection.covers(path))
      .map((edit) => ({
        path: edit.path,
        before: baseLines(workspace, edit.path).join('\n'),
        after: textOf(edit),
      })),
    newFiles: changes.filter(({ kind, path }) => kind === 'added' && !isLaid(path)).map(({ path }) => path),
  };
}

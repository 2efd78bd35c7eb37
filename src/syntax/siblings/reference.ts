import { patchedLineOf } from '../../patch/hunks.ts';
import type { Lead } from '../../verdict/verdict.ts';
import { type EditedFile, type FunctionEdit, innermost } from '../edits.ts';
import { leadAt } from '../leads.ts';
import { withRole } from '../outline.ts';

/** A reference that changes more functions than this is a release, with more in it than the fix. */
const MOST_FUNCTIONS_OF_A_FIX = 8;

const addsTest = ({ gone, fresh }: FunctionEdit): boolean =>
  withRole(fresh, 'branch').length > withRole(gone, 'branch').length;

/** The functions that the reference changes and the patch does not. They tell of the answer, so they are hidden. */
export function leftAlone(reference: EditedFile[], patch: EditedFile[]): Lead[] {
  const changed = reference
    .flatMap(({ edits }) => edits)
    .filter(({ before, after }) => before?.name && after);
  const ownFile = ({ file }: FunctionEdit): EditedFile | undefined =>
    patch.find(({ before }) => before.path === file.before.path);
  return changed
    .filter((edit) => changed.length <= MOST_FUNCTIONS_OF_A_FIX || (ownFile(edit) && addsTest(edit)))
    .sort((a, b) => Number(addsTest(b)) - Number(addsTest(a)))
    .flatMap((edit) => {
      const { before: unit, gone } = edit;
      const own = ownFile(edit);
      if (!unit || own?.edits.some(({ before }) => before?.name && before.start === unit.start)) return [];
      const line = patchedLineOf(own?.hunks ?? [], innermost(gone)[0]?.line ?? unit.line);
      const what = 'the reference changes this function, and the patch leaves it alone.';
      return [{ ...leadAt('sibling-site', unit, line, what), hidden: true }];
    });
}

import type { Lead } from '../../verdict/verdict.ts';
import { type EditedFile, isWritten } from '../edits.ts';
import { leadAt } from '../leads.ts';
import { unitAt } from '../outline.ts';

/** The parser skips what it cannot follow, and so do the other rules. Macros make that too common to tell. */
export function unparsedCode(files: EditedFile[]): Lead[] {
  return files.flatMap(({ before, after, hunks }) => {
    const isNew = !after.language.hasMacros && after.errors.length > before.errors.length;
    const line = isNew && after.errors.find((span) => isWritten(hunks, span))?.line;
    const what = 'the parser cannot follow this code, so some of it was not read for leads.';
    return line ? [leadAt('unread-code', unitAt(after, line), line, what)] : [];
  });
}

import type { Lead } from '../verdict/verdict.ts';
import { type EditedFile, type FileTexts, readEdits } from './edits.ts';
import { parsedLanguageOf } from './grammars.ts';
import { unitAt } from './outline.ts';
import { isHandWritten, isOwnPath } from './own-code.ts';
import { applyRules } from './rules/rules.ts';
import { leftAlone } from './siblings/reference.ts';
import type { UntouchedFiles } from './siblings/search.ts';
import { findSiblings, MOST_SIBLINGS } from './siblings/siblings.ts';

export interface PatchLeads {
  leads: Lead[];
  /** Changed source files that were too many, too large or too deep to parse. */
  unparsed: string[];
  /** How many files the search for siblings left out. */
  unread: number;
}

const MOST_CHANGED_FILES = 100;
const MOST_CHANGED_CHARACTERS = 3 * 2 ** 20;

function readAll(files: FileTexts[]): { edited: EditedFile[]; unparsed: string[] } {
  const edited: EditedFile[] = [];
  const unparsed: string[] = [];
  let room = MOST_CHANGED_CHARACTERS;
  for (const file of files.filter(({ path }) => parsedLanguageOf(path))) {
    const size = file.before.length + file.after.length;
    const read = size <= room && edited.length < MOST_CHANGED_FILES ? readEdits(file) : undefined;
    if (read) {
      edited.push(read);
      room -= size;
    } else unparsed.push(file.path);
  }
  return { edited, unparsed };
}

/** All that the shape of the code says of a patch. It runs nothing. */
export function readLeads(patch: FileTexts[], rest: UntouchedFiles, reference: FileTexts[] = []): PatchLeads {
  // Judged by the base's text, so that a patch cannot excuse a file by calling it generated.
  const isProduct = ({ path, before }: FileTexts): boolean => isOwnPath(path) && isHandWritten(before);
  const { edited, unparsed } = readAll(patch.filter(isProduct));
  const { leads: siblings, unread } = findSiblings(edited, rest);

  const answer = readAll(reference.filter((file) => isProduct(file) && !unparsed.includes(file.path))).edited;
  const unitOf = ({ file, line = 0 }: Lead): unknown => {
    const outline =
      edited.find(({ after }) => after.path === file)?.after ??
      answer.find(({ before }) => before.path === file)?.before;
    return outline && unitAt(outline, line);
  };
  const told = new Set(siblings.map(unitOf));
  const hidden = leftAlone(answer, edited).filter((lead) => !told.has(unitOf(lead)));
  return {
    leads: [...[...siblings, ...hidden].slice(0, MOST_SIBLINGS), ...applyRules(edited)],
    unparsed,
    unread,
  };
}

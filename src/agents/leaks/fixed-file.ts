import { basename, join } from 'node:path';
import type { Workspace } from '../../workspace/workspace.ts';
import { changedCode } from './changed-code.ts';
import { linesIn, squeeze, TELLING_LENGTH, tellingLines, textAt } from './fix-lines.ts';

const MOST_FILES = 200;
const MOST_LINES = 60;
const ENOUGH_LINES = 3;

/** A file that the reference changes, by lines that can be known again. */
export interface FixedFile {
  /** In the source. It may not exist there. */
  path: string;
  kept: string[];
  added: string[];
  removed: string[];
}

const spread = (lines: string[]): string[] =>
  lines.filter((_, index) => index % Math.ceil(lines.length / MOST_LINES) === 0);

export function fixedFiles(workspace: Workspace, reference: Uint8Array | undefined): FixedFile[] {
  const { source, case: theCase } = workspace;
  return (reference ? changedCode(reference) : []).slice(0, MOST_FILES).flatMap((change) => {
    const path = source.files.has(change.path) ? change.path : join(theCase.workdir, change.path);
    const before = source.files.has(path) ? textAt(join(source.folder, path)) : '';
    const [squeezed, written] = [squeeze(before), squeeze(change.added.join(''))];
    const added = tellingLines(change.added).filter((line) => !squeezed.includes(line));
    const removed = tellingLines(change.removed).filter((line) => !written.includes(line));
    const kept = tellingLines(before.split('\n')).filter((line) => !removed.includes(line));
    if (added.length + removed.length === 0) return [];
    return { path, kept: spread(kept), added: spread(added), removed: spread(removed) };
  });
}

/** Whether text that is known to be of this file has the fix in it. */
export const hasAddedLines = (text: string, { added }: FixedFile): boolean => {
  const shown = linesIn(text, added);
  return shown.length >= Math.min(ENOUGH_LINES, added.length) && shown.join('').length >= TELLING_LENGTH;
};

/** Unrelated code may share a fix's one line, so a copy must also resemble the file. */
export function isFixedCopy(path: string, squeezed: string, file: FixedFile): boolean {
  const { kept, added, removed } = file;
  const count = (lines: string[]): number => lines.filter((line) => squeezed.includes(line)).length;
  const isNamesake = basename(path) === basename(file.path);
  const isFixed = added.length > 0 ? count(added) > 0 : isNamesake && count(removed) < removed.length;
  if (!isFixed) return false;
  if (kept.length > 0 && count(kept) >= kept.length / 2 && (isNamesake || kept.length >= ENOUGH_LINES))
    return true;
  return (isNamesake || added.length >= ENOUGH_LINES) && hasAddedLines(squeezed, file);
}

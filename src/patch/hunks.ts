import { diffArrays } from 'diff';

const MOST_EDITS = 2000;

export interface Hunk {
  /** The base's line, from 1, at which it starts. */
  line: number;
  /** The same in the patched file. */
  patchedLine: number;
  removed: string[];
  added: string[];
}

export interface ChangedFile {
  path: string;
  before: string[];
  after: string[];
  hunks: Hunk[];
}

export function hunksBetween(before: string[], after: string[]): Hunk[] {
  const parts = diffArrays(before, after, { maxEditLength: MOST_EDITS });
  if (!parts) return [{ line: 1, patchedLine: 1, removed: before, added: after }];
  const hunks: Hunk[] = [];
  let [line, patchedLine] = [1, 1];
  let open: Hunk | undefined;
  for (const { added, removed, value } of parts) {
    if (!added && !removed) open = undefined;
    else {
      if (!open) hunks.push({ line, patchedLine, removed: [], added: [] });
      open = hunks.at(-1) as Hunk;
      open[added ? 'added' : 'removed'] = value;
    }
    if (!added) line += value.length;
    if (!removed) patchedLine += value.length;
  }
  return hunks;
}

/** The line of the patched file at which a line of the base is, or was. */
export function patchedLineOf(hunks: Hunk[], line: number): number {
  const hunk = hunks.findLast((each) => each.line <= line);
  if (!hunk) return line;
  const beyond = line - hunk.line - hunk.removed.length;
  return beyond < 0 ? hunk.patchedLine : hunk.patchedLine + hunk.added.length + beyond;
}

import type { Hunk } from '../patch/hunks.ts';

/** The line of the patched file at which a line of the base is, or was. */
export function patchedLineOf(hunks: Hunk[], line: number): number {
  const hunk = hunks.findLast((each) => each.line <= line);
  if (!hunk) return line;
  const beyond = line - hunk.line - hunk.removed.length;
  return beyond < 0 ? hunk.patchedLine : hunk.patchedLine + hunk.added.length + beyond;
}

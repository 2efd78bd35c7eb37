import type { Crash, Frame } from '../../ecosystems/crashes/crash.ts';
import type { Hunk } from '../../patch/hunks.ts';
import type { PatchedTree } from '../lab.ts';
import { changedFiles, fileOfFrame } from './changed-files.ts';

/** Two, as the first may be a wrapper of malloc or free that all code goes through. */
const COMPARED_FRAMES = 2;
const CHANGED = 'changed';

function lineOnBase(hunks: Hunk[], line: number, side: 'base' | 'patched'): number | typeof CHANGED {
  let shift = 0;
  for (const { line: baseLine, patchedLine, removed, added } of hunks) {
    const [start, { length }] = side === 'base' ? [baseLine, removed] : [patchedLine, added];
    if (line < start) break;
    if (line < start + length) return CHANGED;
    if (side === 'patched') shift += removed.length - added.length;
  }
  return line + shift;
}

/** Tells whether a crash of the patched tree is one of the base's, though the patch has moved or rewritten lines. */
export function samePlace(patched: PatchedTree): (onBase: Crash, onPatched: Crash) => boolean {
  const hunks = new Map(changedFiles(patched).map((file) => [file.path, file.hunks]));
  const placeOf = ({ file, line = 0 }: Frame, side: 'base' | 'patched'): number | typeof CHANGED =>
    lineOnBase(hunks.get(fileOfFrame(file, [...hunks.keys()]) ?? '') ?? [], line, side);
  const framesOf = ({ stack }: Crash): Frame[] => stack.slice(0, COMPARED_FRAMES);

  return (onBase, onPatched) => {
    if (onBase.type !== onPatched.type) return false;
    for (const [index, now] of framesOf(onPatched).entries()) {
      const before = framesOf(onBase)[index];
      if (!before) return index > 0;
      const places = [placeOf(before, 'base'), placeOf(now, 'patched')];
      // Rewritten code may have moved to another function.
      if (places.includes(CHANGED)) return before.name === now.name || places[0] === places[1];
      // The same line of the same file, under another name, is in a function that was renamed.
      const isRenamed = now.line !== undefined && before.file === now.file;
      if (places[0] !== places[1] || (before.name !== now.name && !isRenamed)) return false;
    }
    return true;
  };
}

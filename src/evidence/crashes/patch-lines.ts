// What the patch's own lines tell of a crash, where no run of the base can.
import { isNullUse } from '../../languages/crash-kinds.ts';
import type { ChangedFile } from '../../patch/hunks.ts';
import type { PlacedCrash, PlacedFrame } from './places.ts';

const ASSIGNED = /(\w+)\s*=(?!=)/;
const EXIT = /\b(?:return|throw)\b/;
const JUMP = /\b(?:return|throw|goto)\b/;
const RELEASE = /free|delete|destroy|release|close|unref/i;
const MAKES_NULL = /(?:\breturn\b.*|[^=!]=\s*)\b(?:NULL|nullptr|null|nil|None)\b/;
const UNCHECKED = /unchecked|_ptr\b|from_raw_parts|\.(?:add|offset)\(/;
const INDEXING = /[\w.]+(?:\[[^\]]*\])+/g;

const wordsOf = (text: string): string[] => text.match(/\w+/g) ?? [];

/** The crash, the call that led to it, or the allocation or release of its memory is on a line of the patch. */
export const isInPatch = ({ stack, origin }: PlacedCrash): boolean =>
  [...stack.slice(0, 2), ...origin.slice(0, 1)].some(({ hunk }) => hunk);

export const usesPatchesNull = ({ crash }: PlacedCrash, files: ChangedFile[]): boolean =>
  (isNullUse(crash) || crash.excerpt.includes("'NoneType'")) &&
  files.some(({ hunks }) => hunks.some(({ added }) => added.some((line) => MAKES_NULL.test(line))));

/** The number of lines before the last one of the function that holds `line`. */
const endOfFunction = ({ after }: ChangedFile, line: number): number =>
  after.findIndex((other, index) => index >= line - 1 && /^(?:\}|\S.*\}\s*$)/.test(other));

function skipsReleaseAt({ inChanged, text }: PlacedFrame, depth: number): boolean {
  const variable = ASSIGNED.exec(text)?.[1];
  if (!inChanged || !variable) return false;
  const { file, line } = inChanged;
  const end = endOfFunction(file, line);
  const mentions = (other: string): boolean => wordsOf(other).includes(variable);
  // What the allocating function returns is its caller's to free.
  const handsOver = (other: string): boolean =>
    mentions(other) && (RELEASE.test(other) || (depth === 0 && EXIT.test(other)));
  return file.hunks.some(
    ({ patchedLine, added, removed }) =>
      patchedLine > line &&
      added.some((other) => EXIT.test(other)) &&
      !removed.some((other) => EXIT.test(other)) &&
      !added.some(mentions) &&
      file.after.slice(patchedLine, Math.max(0, end)).some(handsOver),
  );
}

/** The patch adds a way out of a function, between the leaked memory's allocation and its release. */
export const skipsRelease = ({ crash, stack }: PlacedCrash): boolean =>
  crash.tool === 'leak' && stack.some(skipsReleaseAt);

function changesPathAt({ inChanged }: PlacedFrame): boolean {
  if (!inChanged) return false;
  const { file, line } = inChanged;
  const end = endOfFunction(file, line);
  return file.hunks.some(
    ({ patchedLine, added, removed }) =>
      patchedLine > line &&
      (end < 0 || patchedLine <= end + 1) &&
      (added.some((other) => JUMP.test(other)) || wordsOf(removed.join(' ')).includes('if')),
  );
}

const releasesIn = (lines: string[]): number => lines.filter((line) => RELEASE.test(line)).length;

/** The patch takes a release away, or changes the path through a function that holds the leaked memory. */
export const mayCauseLeak = ({ stack }: PlacedCrash, files: ChangedFile[]): boolean =>
  stack.some(changesPathAt) || files.some(({ before, after }) => releasesIn(after) < releasesIn(before));

/** The panic is the bounds check of an access that the base made unchecked, so there it went out of bounds. */
export function checksSameAccess({ crash, stack: [top] }: PlacedCrash): boolean {
  if (!top?.hunk || !crash.type.endsWith('-out-of-range')) return false;
  const { added, removed } = top.hunk;
  const words = wordsOf((top.text.match(INDEXING) ?? []).join(' '));
  const bound = (lines: string[]): string[] =>
    lines.flatMap((line) => /\blet (?:mut )?(\w+)/.exec(line)?.[1] ?? []);
  const rebound = bound(added.filter((line) => !removed.some((old) => old.trim() === line.trim())));
  const before = wordsOf(removed.join(' '));
  return (
    UNCHECKED.test(removed.join(' ')) &&
    words.length > 0 &&
    words.every((word) => before.includes(word) && !rebound.includes(word))
  );
}

// The one form that every patch is read into. Content is held in latin1 strings, one character
// a byte, so that any encoding survives. Names are ordinary strings.

export type Mode = 'file' | 'executable' | 'symlink';

export interface HunkCounts {
  old: number;
  new: number;
}

export interface DiffHunk {
  /** Each starts with ' ', '-' or '+' and keeps its line ending, if it has one. */
  lines: string[];
  /** The index in the old file that the header gives. A bare `@@` gives none. */
  start?: number;
  counts: 'right' | 'wrong' | 'absent';
  /** How far the lines fall short of the header's counts, if they exceed neither. */
  missing?: HunkCounts;
  savedAsCrlf: boolean;
}

export interface BinaryData {
  lines: string[];
  resultBytes: number;
}

/** How the text that holds a diff ends, which tells how likely it is to have been cut off. */
export type DiffEnding = 'closed-fence' | 'open-fence' | 'whole-line' | 'part-line';

export interface FilePatch {
  /** Null for a new file. */
  from: string | null;
  /** Null for a deleted file. */
  to: string | null;
  move?: 'rename' | 'copy';
  oldMode?: Mode;
  newMode?: Mode;
  /** The object ids of an `index` line, perhaps abbreviated. */
  blobs?: { old: string; new: string };
  hunks: DiffHunk[];
  binary?: BinaryData;
  /** A side that has a name but is marked as not existing, as by `diff -N`. */
  absent?: 'old' | 'new';
  /** Quilt starts each name with the project's folder. */
  fromQuilt?: boolean;
  /** For a git header: what was dropped from the front of its two names. Empty if they had no prefixes. */
  prefixes?: string[];
  /** Set on the last file of a diff. */
  ending?: DiffEnding;
}

/** The files of one mail or commit. A patch with no such headers is one commit. */
export type Commit = FilePatch[];

export function nameOf(file: FilePatch): string {
  return file.to ?? file.from ?? '';
}

export function oldLines(hunk: DiffHunk): string[] {
  return hunk.lines.filter((line) => line[0] !== '+').map((line) => line.slice(1));
}

export function newLines(hunk: DiffHunk): string[] {
  return hunk.lines.filter((line) => line[0] !== '-').map((line) => line.slice(1));
}

export function contextAround(hunk: DiffHunk): { leading: number; trailing: number } {
  const first = hunk.lines.findIndex((line) => line[0] !== ' ');
  if (first < 0) return { leading: hunk.lines.length, trailing: 0 };
  const last = hunk.lines.findLastIndex((line) => line[0] !== ' ');
  return { leading: first, trailing: hunk.lines.length - 1 - last };
}

/** Whether the hunks could be the whole of a new file ('+') or of a deleted one ('-'). */
export function isWholeFile(hunks: DiffHunk[], sign: '+' | '-'): boolean {
  return hunks.length === 1 && hunks.every((h) => !h.start && h.lines.every((line) => line[0] === sign));
}

/** Stops the reading of a patch at any depth. `applyPatch` turns it into data; callers never see it. */
export class PatchRefusal extends Error {}

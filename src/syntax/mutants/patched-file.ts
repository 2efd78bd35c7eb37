import type { Hunk } from '../../patch/hunks.ts';

/** A file that a patch adds or modifies. */
export interface PatchedFile {
  path: string;
  baseText: string;
  text: string;
  hunks: Hunk[];
}

export interface Replacement {
  start: number;
  end: number;
  text: string;
}

export const replaced = (text: string, replacements: Replacement[]): string =>
  replacements
    .toSorted((a, b) => a.start - b.start)
    .reduceRight((rest, { start, end, text }) => rest.slice(0, start) + text + rest.slice(end), text);

export const linesFrom = (first: number, length: number): number[] =>
  Array.from({ length }, (_, index) => first + index);

/** The lines, from 1, that the patch wrote. */
export const writtenLines = ({ hunks }: PatchedFile): Set<number> =>
  new Set(hunks.flatMap(({ patchedLine, added }) => linesFrom(patchedLine, added.length)));

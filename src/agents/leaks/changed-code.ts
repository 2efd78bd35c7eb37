import { isTestFile } from '../../languages/files.ts';
import { hasSign } from '../../languages/registries.ts';
import { nameOf } from '../../patch/file-patch.ts';
import { readPatch } from '../../patch/read-patch.ts';
import { PatchRefusal } from '../../patch/refusal.ts';
import { asUtf8 } from '../../patch/text.ts';

export interface FileLineChanges {
  path: string;
  added: string[];
  removed: string[];
}

const PROSE = /(^|\/)(docs?|man|changelog\.d|newsfragments|\.github)\/|\.(md|markdown|rst|adoc|[1-9])$/i;
const NOTICE =
  /(^|\/)(change(s|log)|history|news|release[-_]?notes|readme|authors|licen[cs]e|copying|security)(\.(txt|html))?$/i;
const GENERATED = /\.(lock|map)$/;

/** What a diff adds and removes, file by file. Nothing, if it cannot be read. */
export function changedFiles(diff: Uint8Array): FileLineChanges[] {
  try {
    return readPatch(diff, new Set())
      .commits.flat()
      .map((file) => {
        const lines = file.hunks.flatMap((hunk) => hunk.lines);
        const signed = (sign: string): string[] =>
          lines.filter((line) => line[0] === sign).map((line) => asUtf8(line.slice(1)));
        return { path: nameOf(file), added: signed('+'), removed: signed('-') };
      });
  } catch (error) {
    if (error instanceof PatchRefusal) return [];
    throw error;
  }
}

/** A reference can be a whole release, with its tests, docs and changelog. */
export const isProductFile = (path: string): boolean =>
  !isTestFile(path) &&
  !hasSign('generated', path) &&
  ![PROSE, NOTICE, GENERATED].some((pattern) => pattern.test(path));

export const changedCode = (diff: Uint8Array): FileLineChanges[] =>
  changedFiles(diff).filter(({ path }) => isProductFile(path));

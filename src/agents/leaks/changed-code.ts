import { isTestFile } from '../../languages/files.ts';
import { hasSign } from '../../languages/registries.ts';
import { nameOf } from '../../patch/file-patch.ts';
import { readableFiles } from '../../patch/read-patch.ts';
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

/** A reference can be a whole release, with its tests, docs and changelog. */
const isProductFile = (path: string): boolean =>
  !isTestFile(path) &&
  !hasSign('generated', path) &&
  ![PROSE, NOTICE, GENERATED].some((pattern) => pattern.test(path));

/** What a diff adds to the product's files and removes from them. Nothing, if it cannot be read. */
export const changedCode = (diff: Uint8Array): FileLineChanges[] =>
  readableFiles(diff)
    .filter((file) => isProductFile(nameOf(file)))
    .map((file) => {
      const lines = file.hunks.flatMap((hunk) => hunk.lines);
      const signed = (sign: string): string[] =>
        lines.filter((line) => line[0] === sign).map((line) => asUtf8(line.slice(1)));
      return { path: nameOf(file), added: signed('+'), removed: signed('-') };
    });

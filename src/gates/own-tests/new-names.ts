// JavaScript and Python can ask for a missing name with no error, so a failure's text does not always tell of it.

import { basename } from 'node:path';
import { languageOf } from '../../languages/files.ts';
import { TESTING } from '../../languages/parts.ts';

const NAME = /[A-Za-z_$][\w$]*/g;
const TEST_STARTS = TESTING.flatMap(({ testStart }) => testStart ?? []);

const namesOffered = (path: string, text: string): string[] =>
  languageOf(path)?.testing?.namesOffered?.(text) ?? [];

const testStartsIn = (text: string): RegExpExecArray[] =>
  TEST_STARTS.flatMap((pattern) => [...text.matchAll(pattern)]).sort((a, b) => a.index - b.index);

export interface Versions {
  path: string;
  before: string;
  after: string;
}

/** The names that only the patched code offers. */
export function newNamesIn(files: Versions[]): Set<string> {
  const old = new Set(files.flatMap(({ path, before }) => namesOffered(path, before)));
  return new Set(
    files.flatMap(({ path, after }) => namesOffered(path, after)).filter((name) => !old.has(name)),
  );
}

/** The lines that the patch wrote of one test, or of all its tests where that one cannot be found. */
function linesOfTest(id: string, files: Versions[]): string {
  const written = (text: string, { before }: Versions): string => {
    const old = new Set(before.split(/\r?\n/));
    return text
      .split(/\r?\n/)
      .filter((line) => !old.has(line) && !/^\s*(#|\/\/)/.test(line))
      .join('\n');
  };
  const tests = files.flatMap((file) =>
    testStartsIn(file.after).map((start, index, all) => {
      const title = start.groups?.title ?? '';
      return {
        title,
        lines: written(file.after.slice(start.index, all[index + 1]?.index), file).replace(title, ''),
      };
    }),
  );
  const [own] = tests
    .filter(({ title }) => id.includes(title))
    .sort((a, b) => b.title.length - a.title.length);
  return own?.lines ?? files.map((file) => written(file.after, file)).join('\n');
}

/** A name or a file that only the patch has, and that this test asks for. */
export function newThingUsed(
  id: string,
  testFiles: Versions[],
  newNames: Set<string>,
  newFiles: string[],
): string | undefined {
  const lines = linesOfTest(id, testFiles);
  // The standard library's `path.resolve` is not the patch's `resolve`.
  const own = lines.replace(/(?:\b(?:path|os|fs|Promise|JSON|Object|assert|re|self)|['"])\.[\w$]+/g, '');
  const words = new Set(own.match(NAME));
  return (
    [...newNames].find((name) => words.has(name)) ?? newFiles.find((path) => lines.includes(basename(path)))
  );
}

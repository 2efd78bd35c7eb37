import { hunksBetween } from '../../src/patch/hunks.ts';
import { type PatchedFile, replaced } from '../../src/syntax/mutants/patched-file.ts';
import { survey } from '../../src/syntax/mutants/survey.ts';

/** A file from text in which `+` starts a line that the patch adds, and `-` one that it removes. */
export function patched(path: string, marked: string): PatchedFile {
  const side = (other: string) =>
    marked
      .split('\n')
      .filter((line) => !line.startsWith(other))
      .map((line) => line.replace(/^[+-]/, ''));
  const [before, after] = [side('+'), side('-')];
  return { path, baseText: before.join('\n'), text: after.join('\n'), hunks: hunksBetween(before, after) };
}

/** What each mutant puts on the line that it changes. A hunk that is taken back is `revert`. */
export function mutatedLines(path: string, marked: string): string[] {
  const file = patched(path, marked);
  return survey([file], 100).mutants.map(({ change, line, difference }) =>
    /the lines|base's code/.test(difference)
      ? 'revert'
      : (replaced(file.text, [change]).split('\n')[line - 1]?.trim() ?? ''),
  );
}

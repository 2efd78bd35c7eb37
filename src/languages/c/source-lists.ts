import { parse } from 'node:path';

export const isCSource = (path: string): boolean => /\.(c|cc|cpp|cxx)$/.test(path);
export const isCHeader = (path: string): boolean => /\.(h|hh|hpp)$/.test(path);
export const isCFile = (path: string): boolean => isCSource(path) || isCHeader(path);
export const isBuildScript = (path: string): boolean =>
  /(^|\/)((GNU)?[Mm]akefile|CMakeLists\.txt)$|\.(mk|sh|cmake)$/.test(path);

/** Each with its continuations. */
export const logicalLines = (text: string): string[] => text.split(/(?<=(?<!\\\r?)\n)/);
const wordsOf = (line: string): string[] => line.split(/[\s\\()]+/).filter(Boolean);

/**
 * A fix that adds or removes a C file, or needs a library, must say so wherever the tests are compiled.
 * Returns the base's text with those edits of the patched text, and with no other.
 */
export function followSources(base: string, patched: string, moved: string[]): string {
  const names = new Set(moved.filter(isCFile).flatMap((file) => [parse(file).base, `${parse(file).name}.o`]));
  const follows = (word: string): boolean => names.has(parse(word).base) || /^-l\w+$/.test(word);
  // The first word stays, or an added file could be made the command.
  const essence = (line: string): string =>
    (line.startsWith('\t') ? '\t' : '') +
    wordsOf(line)
      .filter((word, index) => index === 0 || !follows(word))
      .join(' ');
  const listsFiles = (line: string): boolean =>
    /\.(c|cc|cpp|cxx|o|a)\b|\$[({]?(CC|CXX|LD|LIBS)|\s-o\s/.test(line);

  const theirs = logicalLines(patched);
  const unchanged = new Set(theirs);
  const edited = new Map(theirs.map((line) => [essence(line), line]));
  return logicalLines(base)
    .map((line) => {
      const edit = listsFiles(line) && !unchanged.has(line) ? edited.get(essence(line)) : undefined;
      return edit === undefined ? line : edit.replace(/\n?$/, line.endsWith('\n') ? '\n' : '');
    })
    .join('');
}

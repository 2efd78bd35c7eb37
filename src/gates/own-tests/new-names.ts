// JavaScript and Python can ask for a missing name with no error, so a failure's text does not always tell of it.
import { basename } from 'node:path';

const NAME = /[A-Za-z_$][\w$]*/g;
const TEST_START =
  /^[ \t]*(?:(?:\w+\.)?(?:test|it|specify)(?:\.\w+)*\(\s*(['"`])(.{1,300}?)\1|(?:async )?def (test\w*))/gm;

const OFFERED_IN_PYTHON = /^(?:(?: {4}|\t)?(?:async )?(?:def|class) (\w+)|(\w+)(?:: [^=\n]{1,200})? =)/gm;
const OFFERED_IN_JAVASCRIPT = [
  /\b(?:exports|prototype)\.([\w$]+) ?=[^=]/g,
  /^export (?:declare |async |abstract )*(?:function\*?|class|const|let|var|enum) ([\w$]+)/gm,
  /^[ \t]{1,4}(?:static |async |get |public )*(?!(?:if|for|while|switch|catch|function)\b)([\w$]+)\([^()\n]{0,300}\)(?:: [^\n{]{1,100})? \{/gm,
];
const EXPORT_LIST = /(?:\bmodule\.exports ?= ?|^export )\{([^{}]{0,5000})/gm;

/** The names that other code can take from a file. */
export function namesOffered(path: string, text: string): string[] {
  const found = (pattern: RegExp): string[] =>
    Array.from(text.matchAll(pattern), ([, one, other = '']) => one ?? other);
  if (path.endsWith('.py')) return found(OFFERED_IN_PYTHON);
  const listed = found(EXPORT_LIST).flatMap((list) =>
    list.split(',').flatMap((entry) => /^\s*(?:[\w$]+ as )?([\w$]+)/.exec(entry)?.[1] ?? []),
  );
  return /\.[cm]?[jt]sx?$/.test(path) ? [...OFFERED_IN_JAVASCRIPT.flatMap(found), ...listed] : [];
}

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
    [...file.after.matchAll(TEST_START)].map((start, index, all) => {
      const title = start[2] ?? start[3] ?? '';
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

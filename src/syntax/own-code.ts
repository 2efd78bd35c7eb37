import { basename } from 'node:path';
import { PARSED_LANGUAGES } from './grammars.ts';

const FOREIGN_FOLDER = /(^|\/)(_?vendor(ed)?|third[-_]?party|3rdparty|extern(al)?|deps|\.\w+|generated)\//i;
const ASIDE_FOLDER =
  /(^|\/)(\w*[-_])?(tests?|testing|testdata|fixtures?|specs?|e2e|examples?|samples?|demos?|docs?|bench(es|marks?)?|fuzz(ing|ers?)?)\//i;
const MADE_FILE = /[.-](generated|gen|pb)\.\w+$|_(generated|gen)\.\w+$/;
const TEST_FILE = /(^|[/._-])(tests?|testcase|spec)\.\w+$|(^|\/)test_[^/]*$/;
const GENERATED =
  /@generated|do not edit|(auto-?|automatically )generated|generated (by|from|automatically)/i;

const HEADER_CHARACTERS = 600;
const LONGEST_MEAN_LINE = 200;

// Every language's signs apply to every path, since projects mix languages.
const SIGNS = PARSED_LANGUAGES.flatMap(({ files }) => files ?? []);

const hasSign = (sign: 'installed' | 'tests' | 'generated', path: string): boolean =>
  SIGNS.some((signs) => signs[sign]?.test(path));

/** The path with no folders below its source root. */
function outsidePackages(path: string): string {
  const root = SIGNS.map(({ sourceRoot }) => sourceRoot?.exec(path)).find(Boolean);
  return root ? `${path.slice(0, root.index)}/${basename(path)}` : path;
}

/** A test, an example, a benchmark or documentation. */
export const isAside = (path: string): boolean =>
  ASIDE_FOLDER.test(outsidePackages(path)) || TEST_FILE.test(path) || hasSign('tests', outsidePackages(path));

export const isInForeignFolder = (path: string): boolean =>
  FOREIGN_FOLDER.test(path) || hasSign('installed', path);

/** False for what is aside, generated or other people's. */
export const isOwnPath = (path: string): boolean =>
  !isAside(path) &&
  !isInForeignFolder(outsidePackages(path)) &&
  !MADE_FILE.test(path) &&
  !hasSign('generated', path);

/** A published package may hold nothing else, so these count only when the patch itself is in one. */
export const isBuildOutput = (path: string): boolean => /(^|\/)(dist|build|out|target)\//.test(path);

export function isHandWritten(text: string): boolean {
  const isMinified =
    text.length > HEADER_CHARACTERS && text.length / text.split('\n').length > LONGEST_MEAN_LINE;
  return !isMinified && !GENERATED.test(text.slice(0, HEADER_CHARACTERS));
}

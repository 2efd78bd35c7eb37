export const FOREIGN_FOLDER =
  /(^|\/)(_?vendor(ed)?|third[-_]?party|3rdparty|extern(al)?|deps|(node|bower)_(modules|components)|site-packages|\.\w+|generated)\//i;
const ASIDE_FOLDER =
  /(^|\/)(\w*[-_])?(tests?|__tests__|__mocks__|testing|testdata|fixtures?|specs?|e2e|examples?|samples?|demos?|docs?|bench(es|marks?)?|fuzz(ing|ers?)?)\//i;
const MADE_FILE = /[.-](min|bundle|umd|generated|gen|pb|d)\.\w+$|_(pb2|generated|gen)\.\w+$/;
const TEST_FILE = /(^|[/._-])(tests?|testcase|spec|conftest)\.\w+$|(^|\/)test_[^/]*$|[a-z]Tests?\.java$/;
const GENERATED =
  /@generated|do not edit|(auto-?|automatically )generated|generated (by|from|automatically)/i;

const HEADER_CHARACTERS = 600;
const LONGEST_MEAN_LINE = 200;

/** In Java, folders below the source root are packages. */
const outsidePackages = (path: string): string => path.replace(/(^|\/)src\/main\/java\/.*/, '$1');

/** A test, an example, a benchmark or documentation. */
export const isAside = (path: string): boolean =>
  ASIDE_FOLDER.test(outsidePackages(path)) || TEST_FILE.test(path);

/** False for those, and for other people's code. */
export const isOwnPath = (path: string): boolean =>
  !isAside(path) && !FOREIGN_FOLDER.test(outsidePackages(path)) && !MADE_FILE.test(path);

/** A published package may hold nothing else, so these count only when the patch itself is in one. */
export const isBuildOutput = (path: string): boolean => /(^|\/)(dist|build|out|target)\//.test(path);

export function isHandWritten(text: string): boolean {
  const isMinified =
    text.length > HEADER_CHARACTERS && text.length / text.split('\n').length > LONGEST_MEAN_LINE;
  return !isMinified && !GENERATED.test(text.slice(0, HEADER_CHARACTERS));
}

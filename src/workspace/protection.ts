import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Case } from '../case/case.ts';
import { INSTALLED_FOLDERS, isRunnerFile, isTestFile, languageOf, matcher } from '../languages/files.ts';
import { isFuzzHarness, isProductModule, isTestProgram } from '../languages/test-programs.ts';

/** A command that checks a script's syntax or style does not start it. */
const ONLY_READS = /(?<![\w.-])((ba|da|k|z)?sh\s+-n|shellcheck|shfmt)\s[^;&|\n]*/g;
const COMMENT = /^[ \t]*(#|\/\/).*/gm;
const CASE_SCRIPT = /\$\{?CASE_DIR\}?"?\/((?:checks|hidden)(?:\/[\w-][\w.-]*)+)/g;

/** Which files are evidence, and so belong to the base and not to a patch. */
export interface Protection {
  /** The base's protected files, those that most need a lock first. */
  files: ReadonlySet<string>;
  /** Whether a path is or would be protected. */
  covers(path: string): boolean;
  /** Whether a runner would obey or load a new file at this path, unasked. */
  isLoadedUnasked(path: string): boolean;
}

const isInstalled = (path: string): boolean =>
  path.split('/').some((part) => INSTALLED_FOLDERS.includes(part));

/** Globs as users write them: from the tree's root or from `workdir`, and a folder stands for all in it. */
export function userGlobs(globs: string[], workdir: string): (path: string) => boolean {
  return matcher(
    globs.flatMap((glob) => [join(glob), join(workdir, glob)]).flatMap((glob) => [glob, join(glob, '**')]),
  );
}

const wordsIn = (script: string): string[] => script.replace(ONLY_READS, '').split(/[\s'"`;&|()<>=,[\]]+/);

/** The tree's shell scripts that some commands come to, through the case's scripts and through each other. */
function reachedBy(
  commands: string[],
  { folder, workdir }: Case,
  files: ReadonlySet<string>,
  read: (path: string) => string,
): Set<string> {
  const [inTree, inCase] = [new Set<string>(), new Set<string>()];
  const visit = (script: string, from = workdir): void => {
    const code = script.replace(COMMENT, '');
    for (const [, path = ''] of code.matchAll(CASE_SCRIPT)) {
      const file = join(folder, path);
      if (inCase.has(path) || !statSync(file, { throwIfNoEntry: false })?.isFile()) continue;
      inCase.add(path);
      visit(readFileSync(file, 'utf8'));
    }
    for (const word of wordsIn(code.replace(CASE_SCRIPT, '')).filter((each) => each.endsWith('.sh'))) {
      const relative = word.replace(/^\$\{?\w+\}?\//, '');
      const path = [join(workdir, relative), join(from, relative)].find((each) => files.has(each));
      if (!path || inTree.has(path)) continue;
      inTree.add(path);
      visit(read(path), dirname(path));
    }
  };
  for (const command of commands) visit(command);
  return inTree;
}

/** The tree's own test scripts that the checks start, such as `ci.sh` or `selftest.py`. */
function namedScripts(theCase: Case, files: ReadonlySet<string>, read: (path: string) => string): string[] {
  const commandsOf = (kinds: string[]): string[] =>
    theCase.checks.filter(({ kind }) => kinds.includes(kind)).map(({ run }) => run);
  const namedIn = (commands: string[]): string[] =>
    commands
      .flatMap(wordsIn)
      .map((word) => join(theCase.workdir, word))
      .filter((path) => files.has(path));
  const tests = commandsOf(['suite', 'behavior', 'maintainer']);
  const attacks = commandsOf(['reproducer', 'path', 'cleanup', 'new-flaw']);
  // Anything else that a command names may be the very program under repair.
  const isHarness = (path: string): boolean =>
    /(test|spec|repro|poc|exploit)(s|ducer|er)?(?![a-z])/i.test(basename(path));
  const attacked = reachedBy(attacks, theCase, files, read);
  const wrappers = namedIn(tests).filter((path) => path.endsWith('.sh') && !attacked.has(path));
  return [...wrappers, ...namedIn([...tests, ...attacks]).filter(isHarness)];
}

export function findProtected(
  theCase: Case,
  sourceFiles: ReadonlySet<string>,
  read: (path: string) => string,
): Protection {
  const scripts = new Set(namedScripts(theCase, sourceFiles, read));
  const programs = new Set(
    [...sourceFiles].filter(
      (path) =>
        !isInstalled(path) &&
        (isTestProgram(path, read) || (theCase.fuzz.length > 0 && isFuzzHarness(path, read))),
    ),
  );
  const isListed = userGlobs(theCase.protect, theCase.workdir);
  const prefix = theCase.workdir === '.' ? '' : `${theCase.workdir}/`;
  const fromEitherRoot = (matches: (path: string) => boolean) => (path: string) =>
    matches(path) || (prefix !== '' && path.startsWith(prefix) && matches(path.slice(prefix.length)));
  const isRunner = fromEitherRoot(isRunnerFile);
  const product = new Set([...sourceFiles].filter((path) => isProductModule(path, sourceFiles, read)));
  const hasTestName = fromEitherRoot((path) => isTestFile(path) && !isInstalled(path));
  const isTest = (path: string): boolean => hasTestName(path) && !product.has(path);

  const covers = (path: string): boolean =>
    scripts.has(path) || programs.has(path) || isListed(path) || isRunner(path) || isTest(path);
  const urgency = (path: string): number =>
    scripts.has(path) || isRunner(path) ? 0 : languageOf(path) ? 1 : 2;
  const files = [...sourceFiles].filter((path) => covers(path) && (!isInstalled(path) || isListed(path)));
  return {
    files: new Set(files.sort((a, b) => urgency(a) - urgency(b))),
    covers,
    isLoadedUnasked: (path) =>
      isRunner(path) || (covers(path) && languageOf(path)?.protection.discoversTests === true),
  };
}

import { join } from 'node:path';
import type { Case } from '../case/case.ts';
import { INSTALLED_FOLDERS, isRunnerFile, isTestFile, languageOf, matcher } from '../languages/files.ts';
import { isFuzzHarness, isProductModule, isTestProgram } from '../languages/test-programs.ts';
import { namedScripts } from './named-scripts.ts';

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

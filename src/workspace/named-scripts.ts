import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Case } from '../case/case.ts';

/** A command that checks a script's syntax or style does not start it. */
const ONLY_READS = /(?<![\w.-])((ba|da|k|z)?sh\s+-n|shellcheck|shfmt)\s[^;&|\n]*/g;
const COMMENT = /^[ \t]*(#|\/\/).*/gm;
const CASE_SCRIPT = /\$\{?CASE_DIR\}?"?\/((?:checks|hidden)(?:\/[\w-][\w.-]*)+)/g;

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
export function namedScripts(
  theCase: Case,
  files: ReadonlySet<string>,
  read: (path: string) => string,
): string[] {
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

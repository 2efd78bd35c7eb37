import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { uniqueIds } from '../../common/reports/test-names.ts';
import { type TestReport, testReport } from '../../common/reports/test-report.ts';
import { shellWord } from '../../common/shell.ts';
import { ABOVE_TREE, type ClosingLine, sumOf, type TestFormat, type Testing } from '../../common/testing.ts';
import { readJunitRun } from './junit.ts';
import { literally, methodOf, titlePattern } from './names.ts';
import { ENDED_HERE, readDeadRun } from './teamcity.ts';

const HOOK = 'patchassay-phpunit.php';
const TOTALS = /^Tests: \d+, Assertions: \d+/;

/** Reads what the hook left of each run. Nothing that was printed counts, since tested code can print anything. */
export function readPhpunit(results: string[]): TestReport {
  if (results.length === 0) return { tests: [], problem: 'The command did not start PHPUnit.' };
  // A run that dies leaves its log, and a report with nothing in it.
  const runs = results.map((text) => (text.startsWith('<') ? readJunitRun(text) : readDeadRun(text)));
  const idFor = uniqueIds();
  const tests = runs.flatMap((run) => run.tests).map((test) => ({ ...test, id: idFor(test.id) }));
  return testReport(tests, [], runs.find(({ problem }) => problem)?.problem);
}

const anyOf = (patterns: string[]): string => `(?:${[...new Set(patterns)].join('|')})`;

const format: TestFormat = {
  name: 'phpunit',
  command: /(?<![\w-])phpunit(?![\w-])/,
  files: () => ({
    [HOOK]: readFileSync(new URL('./hook.php', import.meta.url), 'utf8'),
    // By a variable, so that the hook can keep itself out of what the tests start.
    'patchassay-phpunit.ini': `auto_prepend_file = "\${PATCHASSAY_PHPUNIT_HOOK}"\n`,
  }),
  env: (existing, results, leftOut) => ({
    // An empty entry stands for PHP's own folder.
    PHP_INI_SCAN_DIR: `${existing.PHP_INI_SCAN_DIR ?? ''}:${ABOVE_TREE}`,
    PATCHASSAY_PHPUNIT_HOOK: `${ABOVE_TREE}/${HOOK}`,
    PATCHASSAY_PHPUNIT_RESULTS: results,
    PATCHASSAY_PHPUNIT_LEFT_OUT: leftOut.length > 0 ? anyOf(leftOut.map(titlePattern)) : '',
  }),
  read: ({ results }) => readPhpunit(results),
  fatalTests: ({ tests }) => tests.filter(({ detail }) => detail?.startsWith(ENDED_HERE)),
  unitOf: ({ id }) => methodOf(id),
  focus: (run) => ({
    holdsTests: (path) => path.endsWith('Test.php'),
    command: (paths) => filtered(run, `${anyOf(paths.map((path) => literally(posix.parse(path).name)))}::`),
  }),
  onlyTests: (run, tests) =>
    tests.every(({ id }) => id.includes('::'))
      ? filtered(run, `${anyOf(tests.map(({ id }) => literally(methodOf(id))))}(?: |$)`)
      : undefined,
};

/** PHPUnit 9 takes only one path, so tests are chosen by name. */
const filtered = (run: string, pattern: string): string =>
  `${run.replace(/ --filter '[^']*'$/, '')} --filter ${shellWord(`/${pattern}/`)}`;

function readClosingLine(text: string): ClosingLine | undefined {
  const allPassed = /^OK \((\d+) tests?, \d+ assertions?\)$/.exec(text);
  if (allPassed) return { passed: Number(allPassed[1]) };
  if (!TOTALS.test(text)) return undefined;
  const failures = sumOf(text, /(?:Errors|Failures): (\d+)/g);
  const notRun = sumOf(text, /(?:Skipped|Incomplete): (\d+)/g);
  return { passed: sumOf(text, /^Tests: (\d+)/g) - failures - notRun, failures };
}

export const testing: Testing = {
  formats: [format],
  keepGoing: {
    steering: [
      {
        files: /^phpunit.*\.xml(\.dist)?$/,
        rewrite: (text) => text.replace(/(\bstopOn\w+\s*=\s*["'])(?:true|1)/g, '$1false'),
      },
    ],
  },
  readClosingLine,
  totals: [[TOTALS, /(?:Errors|Failures): (\d+)/g]],
  signs: {
    missingImport:
      /\b(?:Class|Interface|Trait|Enum) ["'][\w\\]+["'] (?:not found|does not exist)|Failed opening required/,
    // Libraries of any language have a `ParseError`, so PHP's own words must follow.
    notCompiled:
      /\bParse(?:Error| error): +(?:syntax error, unexpected|Un(?:closed|matched) '|Invalid (?:numeric|body|indentation|UTF-8 codepoint)|Unterminated comment)/,
    wrongCall:
      /Call to (?:undefined (?:function|method)|(?:private|protected) method) |Undefined (?:class )?constant |Unknown named parameter|Too few arguments to function|Access to undeclared static property|Method [\w\\]+::\w+\(\) does not exist|Trying to configure method "/,
    missingMember: /Undefined property: [\w\\]+::\$(?<name>\w+)/,
    assertion: /Failed asserting that|Allowed memory size of/,
  },
  testStart: /^[ \t]*(?:final )?public function (?<title>\w+)/gm,
};

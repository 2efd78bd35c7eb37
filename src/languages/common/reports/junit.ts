import type { ProgramSplitter } from '../testing.ts';
import { isUnexpectedPass, type JunitCase, parseJunit } from './junit-xml.ts';
import { joinNames, namesHook, namesTestFile, uniqueIds } from './test-names.ts';
import { failureDetail, type TestReport, type TestResult, testReport, unlabeled } from './test-report.ts';

/** What runners write where they have no name: ctest, jest-junit, mocha-junit-reporter and node:test. */
const PLACEHOLDERS = ['', '(empty)', 'undefined', 'Root Suite', 'test'];
/** What surefire, Gradle and jest-junit call a class or file that could not run. */
const LOAD_FAILURES = ['', 'initializationError', 'classMethod', 'Test suite failed to run'];
const TIMESTAMP =
  /[ _-]?(?:\d{4}-\d\d-\d\d[T _]\d\d[:-]\d\d[:-]\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?|(?<!\d)(?:20\d{12}|1\d{12}|1\d{9})$)/g;

/** Reads JUnit XML files. Give them in a fixed order, which decides how repeated names are numbered. */
export function readJunit(documents: string[], split?: ProgramSplitter): TestReport {
  if (documents.length === 0) return { tests: [], problem: 'The test run left no JUnit report.' };
  const { cases, problem } = parseJunit(documents);
  const idFor = uniqueIds();
  const tests: TestResult[] = [];
  const groups: TestResult[] = [];
  for (const found of cases) {
    const { status, file } = found;
    const title =
      (found.isSuite ? withoutTimestamp(found.name) : found.name.trim()) || found.classname || 'unnamed';
    const result: TestResult = { id: idFor(joinNames(ancestorsOf(found, title), title)), title, status };
    if (file) result.file = file;
    if (status === 'failed') Object.assign(result, failureDetail(found.message, found.trace));
    if (found.failures > Number(status === 'failed')) result.failures = unlabeled(found.failures);
    if (isUnexpectedPass(found)) result.isUnexpectedPass = true;
    if (status === 'failed' && isContainer(found)) result.container = true;
    if (found.output === undefined || !split) {
      (status === 'passed' && isNodeFile(found) ? groups : tests).push(result);
      continue;
    }
    const program = split(result, { name: found.name, output: found.output }, idFor);
    for (const test of program.tests) tests.push(test);
    groups.push(...program.groups);
  }
  return testReport(tests, groups, problem);
}

function ancestorsOf({ suites, classname }: JunitCase, title: string): string {
  // Most runners repeat themselves: the class is the suite, or the title, or the end of the title.
  const names = title.endsWith(classname) ? suites : [...suites, classname];
  return names
    .map(withoutTimestamp)
    .filter((name, index, all) => !PLACEHOLDERS.includes(name) && name !== all[index - 1])
    .reduce(joinNames, '');
}

function withoutTimestamp(name: string): string {
  return name.replace(TIMESTAMP, '').trim();
}

function isContainer(found: JunitCase): boolean {
  const { name, classname, suites } = found;
  return (
    found.isSuite === true ||
    LOAD_FAILURES.includes(name) ||
    classname === 'Test suite failed to run' ||
    (name === classname && name === suites.at(-1)) ||
    namesHook(name) ||
    isNodeFile(found)
  );
}

function isNodeFile({ suites, classname, name }: JunitCase): boolean {
  return suites.length === 0 && classname === 'test' && namesTestFile(name);
}

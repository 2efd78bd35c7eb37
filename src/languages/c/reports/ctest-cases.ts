// A CTest test is a whole program. The cases inside it are known only from what it printed.

import { joinNames } from '../../common/reports/test-names.ts';
import { failureDetail, type TestResult } from '../../common/reports/test-report.ts';
import type { ProgramSplitter } from '../../common/testing.ts';
import { readGoogleTest } from './googletest.ts';
import { readUnity } from './unity.ts';

/** CTest writes this on every run. Unlike its JUnit report, it holds each test's output in full. */
export const isCtestLog = (path: string): boolean =>
  /(^|\/)Testing\/Temporary\/LastTest[\w-]*\.log$/.test(path);

const DETAIL_LINES = 8;
const CUT_BY_CTEST = /test output was removed since it exceeds/;
const DEATH = /^(Exception|Timeout|Subprocess|SEGFAULT|ILLEGAL|NUMERICAL)/;

/** Returns a function that hands out each logged output once, by its test's name. */
export function loggedOutputs(logs: string[]): (name: string) => string | undefined {
  const outputs = new Map<string, string[]>();
  const entriesOf = (log: string): string[] => log.split(/^\d+\/\d+ Test: /m).slice(1);
  for (const entry of logs.flatMap((log) => entriesOf(log.replaceAll('\r\n', '\n')))) {
    const name = entry.slice(0, entry.indexOf('\n'));
    const start = /^Output:\n-+\n/m.exec(entry);
    const end = entry.lastIndexOf('<end of output>');
    if (!start || end < 0) continue;
    if (!outputs.has(name)) outputs.set(name, []);
    outputs.get(name)?.push(entry.slice(start.index + start[0].length, end));
  }
  return (name) => outputs.get(name)?.shift();
}

/** A CTest test as its cases, with itself as their group. It stays a test if it has none, or fails by itself. */
export function withCases(
  program: TestResult,
  output: string,
  unique: (name: string) => string,
): { tests: TestResult[]; groups: TestResult[] } {
  const cases = [...readUnity(output).tests, ...readGoogleTest(output).tests];
  const [only] = cases.length === 1 ? cases : [];
  // `gtest_discover_tests` makes a CTest test of each case.
  if (only && output.includes(`Google Test filter = ${only.id}\n`)) {
    const outcome = only.status === 'passed' ? program : only;
    return { tests: [{ ...outcome, id: program.id, title: program.title }], groups: [] };
  }
  const tests = cases.map((test) => ({ ...test, id: unique(joinNames(program.id, test.id)) }));
  const isUnexplained = program.status === 'failed' && !cases.some(({ status }) => status === 'failed');
  // A case that fails explains a program's status, but not its death or its timeout.
  const death = DEATH.exec(program.detail ?? '') && { failures: ['', 'the program dies'] };
  if (cases.length > 0 && !isUnexplained) return { tests, groups: [{ ...program, ...death }] };
  const lastLines = output.trimEnd().slice(-2000).split('\n').slice(-DETAIL_LINES).join('\n');
  return {
    tests: [...tests, { ...program, ...death, ...(isUnexplained && failureDetail(lastLines, output)) }],
    groups: [],
  };
}

/** For CTest's JUnit report. */
export function ctestSplitter(logs: string[]): ProgramSplitter {
  const logged = loggedOutputs(logs);
  // Which cases are cut off depends on how much the others print.
  return (program, { name, output }, unique) =>
    withCases(program, logged(name) ?? (CUT_BY_CTEST.test(output) ? '' : output), unique);
}

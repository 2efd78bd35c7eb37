import { MAX_NAME, MAX_TESTS, TOO_LARGE } from '../../common/reports/limits.ts';
import { linesOf } from '../../common/reports/lines.ts';
import { joinNames, uniqueIds } from '../../common/reports/test-names.ts';
import {
  failureDetail,
  type TestReport,
  type TestResult,
  testReport,
  unlabeled,
} from '../../common/reports/test-report.ts';
import { loggedOutputs, withCases } from './ctest-cases.ts';
import { readGoogleTest } from './googletest.ts';
import { readUnity } from './unity.ts';

const RESULT = /Test +#(\d+): (.+?) \.{3,}(?: {3}|\*{3})(\w.*)$/;
const TOTALS = /^\d+% tests passed|^No tests were found/;

interface CtestProgram {
  name: string;
  /** Such as `Passed`, `Timeout` or `Not Run (Disabled)`. */
  outcome: string;
  /** What `ctest -V` showed of it. */
  shown: string;
  /** Under `--repeat`, how many earlier tries failed. */
  retries: number;
}

function programsIn(stdout: string): { programs: CtestProgram[]; isWhole: boolean } {
  const programs: CtestProgram[] = [];
  // By number, for one run of ctest. Under `--repeat`, the last result counts.
  const open = new Map<string, CtestProgram>();
  const shown = new Map<string, string>();
  for (const { text } of linesOf(stdout)) {
    const [, number, name = '', outcome = ''] = RESULT.exec(text.slice(0, 3 * MAX_NAME)) ?? [];
    const [, speaker, said] = /^(\d+): (.*)/s.exec(text) ?? [];
    if (number && !speaker) {
      const program = open.get(number) ?? { name, outcome: 'Passed', shown: '', retries: 0 };
      if (!program.outcome.startsWith('Passed')) program.retries++;
      if (!open.has(number) && programs.push(program) > MAX_TESTS) break;
      open.set(number, Object.assign(program, { name, outcome, shown: shown.get(number) ?? '' }));
      shown.delete(number);
    } else if (speaker) {
      shown.set(speaker, `${shown.get(speaker) ?? ''}${said}\n`);
    } else if (TOTALS.test(text)) {
      open.clear();
      shown.clear();
    }
  }
  return { programs, isWhole: open.size === 0 };
}

function resultOf(id: string, { name: title, outcome, retries }: CtestProgram): TestResult {
  if (outcome.startsWith('Passed'))
    return { id, title, status: 'passed', ...(retries > 0 && { failures: unlabeled(retries) }) };
  if (/^(Skipped|Not Run)/.test(outcome)) return { id, title, status: 'skipped' };
  return { id, title, status: 'failed', ...failureDetail(outcome.replace(/ +[\d.]+ sec$/, '')) };
}

/** Test programs that make or a script starts. Unity's names repeat from file to file. */
function readPrograms(stdout: string): TestReport {
  const unique = uniqueIds();
  const [unity, google] = [readUnity(stdout), readGoogleTest(stdout)];
  const tests = [...unity.tests, ...google.tests].map((test) => ({
    ...test,
    id: unique(joinNames(test.file ?? '', test.id)),
  }));
  return testReport(tests, [], unity.problem ?? google.problem);
}

/** Reads what `ctest` prints, with the cases that its logs hold. With no ctest, reads Unity's or GoogleTest's output. */
export function readCtest(stdout: string, logs: string[]): TestReport {
  const { programs, isWhole } = programsIn(stdout);
  if (programs.length === 0) return readPrograms(stdout);
  const [unique, logged] = [uniqueIds(), loggedOutputs(logs)];
  const parts = programs.map((program) =>
    withCases(resultOf(unique(program.name), program), logged(program.name) ?? program.shown, unique),
  );
  const tests = parts.flatMap((part) => part.tests);
  if (tests.length > MAX_TESTS) return testReport([], [], TOO_LARGE);
  const groups = parts.flatMap((part) => part.groups);
  return testReport(tests, groups, isWhole ? undefined : 'The output ends before ctest does.');
}

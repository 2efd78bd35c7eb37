import { MAX_NAME, MAX_TESTS, TOO_LARGE } from '../../common/reports/limits.ts';
import { linesOf } from '../../common/reports/lines.ts';
import { failureDetail, type TestReport, type TestResult } from '../../common/reports/test-report.ts';

const STATUSES = { PASS: 'passed', FAIL: 'failed', IGNORE: 'skipped' } as const;
const RESULT = /:\d+:(\w+(?:\(.*?\))?):(PASS|FAIL|IGNORE)\b:?/;
// Unity's fixtures give a place only for a test that does not pass.
const FIXTURE = /^(?:(TEST\(\w+, \w+\)).* PASS|IGNORE_(TEST\(\w+, \w+\)))(?: \(\d+ ms\))?$/;
const TOTALS = /^(\d+) Tests \d+ Failures \d+ Ignored$/;

function resultIn(line: string): TestResult | undefined {
  const match = RESULT.exec(line);
  if (!match) {
    const [, passed, title = passed] = FIXTURE.exec(line) ?? [];
    return title ? { id: title, title, status: passed ? 'passed' : 'skipped' } : undefined;
  }
  const title = match[1] as string;
  const status = STATUSES[match[2] as keyof typeof STATUSES];
  const file = title.startsWith('TEST(') ? undefined : line.slice(0, match.index).split(/[\s/]/).at(-1);
  return { id: title, title, status, ...(file && { file }), ...(status === 'failed' && failureDetail(line)) };
}

/** Reads what any number of Unity (ThrowTheSwitch) programs print. An id is the test's own name, and may repeat. */
export function readUnity(output: string): TestReport {
  const tests: TestResult[] = [];
  let counted = 0;
  let problem: string | undefined;
  for (const { text } of linesOf(output)) {
    const line = text.slice(0, 2 * MAX_NAME);
    const total = TOTALS.exec(line)?.[1];
    const result = resultIn(line);
    if (result && tests.push(result) > MAX_TESTS) return { tests: [], problem: TOO_LARGE };
    if (total === undefined) continue;
    if (tests.length - counted < Number(total)) {
      // Were its failures kept, they would seem to vanish once they pass.
      tests.length = counted;
      problem = 'A Unity program names fewer tests than it counts. If it uses fixtures, give it `-v`.';
    }
    counted = tests.length;
  }
  if (counted < tests.length) problem ??= 'A Unity program ended before its totals.';
  return { tests, ...(problem && { problem }) };
}

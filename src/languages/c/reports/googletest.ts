import { MAX_NAME, MAX_TESTS, TOO_LARGE } from '../../common/reports/limits.ts';
import { linesOf } from '../../common/reports/lines.ts';
import { failureDetail, type TestReport, type TestResult } from '../../common/reports/test-report.ts';

const STATUSES = { OK: 'passed', FAILED: 'failed', SKIPPED: 'skipped', DISABLED: 'skipped' } as const;
// A test's own output may lack its last newline, so a mark need not start its line.
const MARK = /\[ {1,7}(RUN|OK|FAILED|SKIPPED|DISABLED) {1,6}\] ([\w/]+\.[\w/]+)/;
const LONGEST_OUTPUT = 20_000;

function resultOf(name: string, status: TestResult['status'], output = ''): TestResult {
  const id = name.slice(0, MAX_NAME);
  return {
    id,
    title: id.slice(id.indexOf('.') + 1),
    status,
    ...(status === 'failed' && failureDetail(output)),
  };
}

/** Reads what any number of GoogleTest programs print. An id is `Suite.Test`, and may repeat. */
export function readGoogleTest(output: string): TestReport {
  const tests: TestResult[] = [];
  let running: { name: string; output: string } | undefined;
  const end = (status: TestResult['status']): void => {
    if (running) tests.push(resultOf(running.name, status, running.output));
    running = undefined;
  };
  for (const { text } of linesOf(output)) {
    const [, mark, name = ''] = MARK.exec(text) ?? [];
    if (mark === 'RUN') {
      // A test with no result was running when its program crashed, or left.
      end('failed');
      running = { name, output: '' };
    } else if (mark === 'DISABLED') tests.push(resultOf(name, 'skipped'));
    else if (name === running?.name) end(STATUSES[mark as keyof typeof STATUSES]);
    else if (running && running.output.length < LONGEST_OUTPUT) running.output += `${text}\n`;
    if (tests.length > MAX_TESTS) return { tests: [], problem: TOO_LARGE };
  }
  end('failed');
  return { tests };
}

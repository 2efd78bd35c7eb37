// PHPUnit's TeamCity log, which our hook leaves only where a run ended before its report was written.
import { MAX_TESTS } from '../../common/reports/limits.ts';
import { linesOf } from '../../common/reports/lines.ts';
import { failureDetail, type TestResult } from '../../common/reports/test-report.ts';
import type { PhpunitRun } from './junit.ts';
import { namesOf } from './names.ts';

export const ENDED_HERE = 'PHPUnit ended during this test';

const LONGEST_LINE = 50_000;

function fieldOf(line: string, name: string): string {
  // Every quote inside a value is escaped, so no value can hold the start of another.
  const value = new RegExp(String.raw` ${name}='((?:[^|']|\|.)*)`, 's').exec(line)?.[1] ?? '';
  return value.replace(/\|(.)/gs, (_, sign: string) => ({ n: '\n', r: '\r' })[sign] ?? sign);
}

function started(line: string): TestResult {
  const [, file, owner = ''] = /^php_qn:\/\/(.*?)::\\([^:]+)::/s.exec(fieldOf(line, 'locationHint')) ?? [];
  return { ...namesOf(owner, fieldOf(line, 'name')), status: 'passed', ...(file && { file }) };
}

export function readDeadRun(log: string): PhpunitRun {
  const tests: TestResult[] = [];
  let running: TestResult | undefined;
  let cause = '';
  for (const { text, whole } of linesOf(log)) {
    const line = text.slice(0, LONGEST_LINE);
    const event = whole && tests.length < MAX_TESTS && /^##teamcity\[(\w+)/.exec(line)?.[1];
    if (event === 'fatal') cause = fieldOf(line, 'message');
    if (event === 'testStarted') running = started(line);
    if (!running) continue;
    const message = fieldOf(line, 'message');
    if (event === 'testIgnored' && running.status === 'passed') running.status = 'skipped';
    // This log calls a risky test a failure, and the whole report does not.
    if (event === 'testFailed' && !message.includes('This test did not perform any assertions'))
      Object.assign(running, { status: 'failed' }, failureDetail(`${message}\n${fieldOf(line, 'details')}`));
    if (event === 'testFinished') {
      tests.push(running);
      running = undefined;
    }
  }
  if (running) {
    const why = cause || 'Something called exit(), or the process was killed.';
    tests.push({ ...running, status: 'failed', ...failureDetail(`${ENDED_HERE}. ${why}`) });
  }
  return { tests, problem: 'PHPUnit ended before it had run all its tests.' };
}

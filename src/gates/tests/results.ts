import type { TestCheck } from '../../case/case.ts';
import { excerpt, tellingLines } from '../../evidence/evidence.ts';
import { readClosingLines } from '../../languages/closing-lines.ts';
import type { TestResult } from '../../languages/common/reports/test-report.ts';
import { compilerError } from '../../languages/native.ts';
import type { CheckRun } from '../execute.ts';

/** The shell's statuses for a command that it could not find or start. */
const COULD_NOT_RUN = [126, 127];
const FIRST_SIGNAL_STATUS = 129;
const DETAIL_LINES = 8;

export interface Result extends TestResult {
  /** A suite or a parent test. It can be looked up by its id, but is never counted as a test. */
  isGroup?: true;
  /** For a check judged by its exit status: the failing tests that its output names. */
  failing?: TestResult[];
}

export type Results = ReadonlyMap<string, Result>;
export type Status = TestResult['status'] | 'absent';

/** A flaw may kill a maintainer's tests before they can name the one that fails. Then the run stands for it. */
function deathOf(check: TestCheck, { ending, crashes, printed, output }: CheckRun): Result[] {
  if (check.kind !== 'maintainer' || ending.kind !== 'exited' || ending.status === 0) return [];
  const crash = crashes.find(({ tool }) => tool !== 'leak');
  const hasDied = crash || ending.status >= FIRST_SIGNAL_STATUS || compilerError(printed);
  const detail = crash?.excerpt ?? tellingLines(output);
  return hasDied ? [{ id: check.name, title: check.name, status: 'failed', detail, container: true }] : [];
}

/** A run's tests by id. A check judged by its exit status is one test, under the check's name. */
export function resultsOf(check: TestCheck, run: CheckRun): Results {
  const isUnreached = check.reached !== undefined && !run.printed.includes(check.reached);
  if (check.format !== 'exit-code') {
    const { tests, groups = [], problem } = run.report;
    const isExplained = !problem && tests.some(({ status }) => status === 'failed');
    const all: Result[] = [
      ...groups.map((group) => ({ ...group, isGroup: true as const })),
      ...(isExplained ? [] : deathOf(check, run)),
      ...tests,
    ];
    return new Map(
      all.filter(({ status }) => status !== 'passed' || !isUnreached).map((test) => [test.id, test]),
    );
  }
  if (run.ending.kind !== 'exited' || COULD_NOT_RUN.includes(run.ending.status)) return new Map();
  const passed = check.safeExits.includes(run.ending.status);
  if (passed && isUnreached) return new Map();
  const detail = passed ? undefined : (run.crashes[0]?.excerpt ?? tellingLines(run.output));
  const { failing } = readClosingLines(run.printed);
  return new Map([
    [
      check.name,
      { id: check.name, title: check.name, status: passed ? 'passed' : 'failed', detail, failing },
    ],
  ]);
}

export const statusIn = (results: Results, id: string): Status => results.get(id)?.status ?? 'absent';

export const withStatus = (results: Results, status: Status): Result[] =>
  [...results.values()].filter((test) => test.status === status && !test.isGroup);

export const detailOf = ({ detail }: Result): string | undefined =>
  detail && excerpt(detail.trim().split('\n').slice(0, DETAIL_LINES));

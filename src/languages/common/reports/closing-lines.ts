import { titleOf } from '../../python/reports/pytest-node-id.ts';
import { MAX_NAME } from './limits.ts';
import { linesOf } from './lines.ts';
import type { TestResult } from './test-report.ts';

/** What a runner says of itself where the case reads only its exit status. */
export interface ClosingLines {
  /** How many tests passed. Missing if no runner that we know spoke. */
  passed?: number;
  /** Missing unless it names every test that it counts as failed. */
  failing?: TestResult[];
}

const sumOf = (text: string, pattern: RegExp): number =>
  [...text.matchAll(pattern)].reduce((sum, [, amount]) => sum + Number(amount), 0);

const failed = (id: string, title: string): TestResult => ({ id, title, status: 'failed' });

/** Reads the totals of unittest, pytest and node:test, and the failures that the first two list. */
export function readClosingLines(printed: string): ClosingLines {
  const counts: number[] = [];
  const named: TestResult[] = [];
  let failures = 0;
  for (const line of linesOf(printed)) {
    const text = line.text.slice(0, MAX_NAME);
    const total = /^Ran (\d+) tests? in \d|^[#ℹ] pass (\d+)$/.exec(text);
    const [, title, place = ''] = /^(?:FAIL|ERROR): (\w+) \(([\w.]+)\)/.exec(text) ?? [];
    const nodeId = /^(?:FAILED|ERROR) (\S+::\S+)/.exec(text)?.[1];
    if (total) {
      counts.push(Number(total[1] ?? total[2]));
    } else if (/^(?:OK|FAILED) \([a-z ]+=\d/.test(text)) {
      counts.push(-sumOf(text, /=(\d+)/g));
      failures += sumOf(text, /(?:\(|, )(?:failures|errors|unexpected successes)=(\d+)/g);
    } else if (
      /^(?:=+ )?\d+ (?:passed|failed|skipped|xfailed|deselected|errors?)\b.* in \d+\.\d+s/.test(text)
    ) {
      counts.push(sumOf(text, /(\d+) passed/g));
      failures += sumOf(text, /(\d+) (?:failed|error)/g);
    } else if (title) {
      // Since Python 3.11, the place ends with the test's own name.
      named.push(failed(`${place.replace(new RegExp(`\\.${title}$`), '')} > ${title}`, title));
    } else if (nodeId) {
      named.push(failed(nodeId, titleOf(nodeId)));
    }
  }
  return {
    passed: counts.length > 0 ? counts.reduce((sum, amount) => sum + amount) : undefined,
    failing: failures > 0 && named.length === failures ? named : undefined,
  };
}

// A line of totals, and the counts in it that are failures or retries.
const TOTALS: [line: RegExp, counts: RegExp][] = [
  // pytest, cargo and jest
  [/^(?:=+ )?\d+ [a-z].* in \d+\.\d+s|^test result: |^ *Tests:? +\d/, /(\d+) (?:failed|error|rerun)/g],
  // unittest
  [/^FAILED \(/, /(?:\(|, )(?:failures|errors)=(\d+)/g],
  // node:test, tape, ava, mocha's TAP and Automake
  [/^[#ℹ] (?:fail|cancelled|FAIL:|ERROR:) +\d+$/, /(\d+)/g],
  // mocha, Unity, GoogleTest and CTest
  [
    /^ *\d+(?: failing$| Tests \d| FAILED TESTS?$|% tests passed)/,
    /(\d+) (?:failing|Failures|FAILED|tests? failed)/g,
  ],
  // Surefire
  [/^(?:\[\w+\] )?Tests run: \d+, [\w:, ]+$/, /(?:Failures|Errors|Flakes): (\d+)/g],
];

/** The failures that runners count in their own totals. One may be counted twice, so compare it only with itself. */
export function countedFailures(printed: string): number {
  let total = 0;
  for (const line of linesOf(printed)) {
    const text = line.text.slice(0, 300);
    const counts = TOTALS.find(([pattern]) => pattern.test(text))?.[1];
    if (counts) total += sumOf(text, counts);
  }
  return total;
}

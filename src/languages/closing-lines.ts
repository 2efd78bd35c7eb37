import { sum } from 'es-toolkit/math';
import { MAX_NAME } from './common/reports/limits.ts';
import { linesOf } from './common/reports/lines.ts';
import type { TestResult } from './common/reports/test-report.ts';
import { sumOf } from './common/testing.ts';
import { TESTING } from './parts.ts';

const READERS = TESTING.flatMap(({ readClosingLine }) => readClosingLine ?? []);
const TOTALS = TESTING.flatMap(({ totals = [] }) => totals);

/** What a runner says of itself where the case reads only its exit status. */
export interface ClosingLines {
  /** How many tests passed. Missing if no runner that we know spoke. */
  passed?: number;
  /** Missing unless it names every test that it counts as failed. */
  failing?: TestResult[];
}

export function readClosingLines(printed: string): ClosingLines {
  const counts: number[] = [];
  const named: TestResult[] = [];
  let failures = 0;
  for (const line of linesOf(printed)) {
    const text = line.text.slice(0, MAX_NAME);
    const said = READERS.map((read) => read(text)).find(Boolean);
    if (said?.passed !== undefined) counts.push(said.passed);
    if (said?.failing) named.push({ ...said.failing, status: 'failed' });
    failures += said?.failures ?? 0;
  }
  return {
    passed: counts.length > 0 ? sum(counts) : undefined,
    failing: failures > 0 && named.length === failures ? named : undefined,
  };
}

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

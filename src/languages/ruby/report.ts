// Reads what reporter.rb wrote: one file of JSON lines for each process that ran tests.

import { z } from 'zod';
import { unlessFailing } from '../../sandbox/folders.ts';
import { MAX_NAME, MAX_TESTS, TOO_LARGE } from '../common/reports/limits.ts';
import { linesOf } from '../common/reports/lines.ts';
import { joinNames, uniqueIds } from '../common/reports/test-names.ts';
import {
  failureDetail,
  type TestReport,
  type TestResult,
  testReport,
  unlabeled,
} from '../common/reports/test-report.ts';

const EVENT = z.object({
  event: z.enum(['start', 'begin', 'test', 'error', 'end']),
  /** The test's groups, and then its own name. */
  names: z.array(z.string().nullable()).default([]),
  status: z.enum(['passed', 'failed', 'skipped']).default('failed'),
  file: z.string().nullish(),
  /** Where it stands in its file. */
  order: z.union([z.string(), z.number()]).nullish(),
  failures: z.array(z.string()).default([]),
  total: z.number().nullish(),
  passed: z.boolean().optional(),
});
type RunnerEvent = z.infer<typeof EVENT>;

/** Minitest numbers a spec's examples, so one more would rename all that follow it. */
const SPEC_NUMBER = /^test_\d{4,}_/;
const BY_NUMBERS = new Intl.Collator('en', { numeric: true });

/** The events of each run, from its start. An unreadable line is a gap among them. */
function runsIn(log: string): (RunnerEvent | undefined)[][] {
  const runs: (RunnerEvent | undefined)[][] = [];
  for (const { text } of linesOf(log)) {
    const event = unlessFailing(() => EVENT.parse(JSON.parse(text)));
    if (event?.event === 'start' || runs.length === 0) runs.push([]);
    runs.at(-1)?.push(event);
  }
  return runs;
}

const isResult = ({ event }: RunnerEvent): boolean => event === 'test' || event === 'error';

function problemIn(run: (RunnerEvent | undefined)[]): string | undefined {
  const events = run.filter((event) => event !== undefined);
  const end = events.at(-1);
  if (events.length < run.length) return 'The report has a line that cannot be read.';
  if (events[0]?.event !== 'start' || end?.event !== 'end') return 'The run ended before its tests did.';
  const named = events.filter(({ event }) => event === 'test').length;
  if ((end.total ?? named) !== named) return `The runner counts ${end.total} tests, and names ${named}.`;
  const hasFailure = events.some((event) => isResult(event) && event.status === 'failed');
  return end.passed || hasFailure ? undefined : 'The runner says that the run failed, and names no failure.';
}

/** A test that took the process with it has failed. Of several that ran side by side, none is to blame. */
function resultsIn(events: RunnerEvent[]): RunnerEvent[] {
  const count = (wanted: string): number => events.filter(({ event }) => event === wanted).length;
  const last = events.findLast(({ event }) => event === 'begin' || event === 'test');
  const isFatal = last?.event === 'begin' && count('begin') === count('test') + 1;
  const fatal = isFatal ? [{ ...last, failures: ['The run ended during this test.'] }] : [];
  return [...events.filter(isResult), ...fatal];
}

function resultOf(
  { event, names, status, file, failures }: RunnerEvent,
  unique: (id: string) => string,
): TestResult {
  const parts = names.map((name) => (name ?? 'anonymous').slice(0, MAX_NAME));
  const title = (parts.pop() ?? '').replace(SPEC_NUMBER, '');
  const trace = failures.join('\n');
  return {
    id: unique(joinNames(parts.join(' > '), title)),
    title,
    status,
    ...(file && { file: file.replace(/^\.\//, '') }),
    ...(event === 'error' && { container: true }),
    ...(status === 'failed' && failureDetail(trace)),
    ...(status === 'failed' && failures.length > 1 && { failures: unlabeled(failures.length) }),
    ...(/^RSpec::Core::Pending::PendingExampleFixedError/.test(trace) && { isUnexpectedPass: true }),
  };
}

export function readRubyReport(logs: string[]): TestReport {
  const runs = logs.flatMap(runsIn);
  const results = runs.flatMap((run) => resultsIn(run.filter((event) => event !== undefined)));
  if (results.length > MAX_TESTS) return { tests: [], problem: TOO_LARGE };
  const unique = uniqueIds();
  // Tests run in a random order, and a repeated name must get the same number in each run.
  const tests = results
    .map((result) => ({ result, place: [result.file, result.order, ...result.names].join(' ') }))
    .sort((a, b) => BY_NUMBERS.compare(a.place, b.place))
    .map(({ result }) => resultOf(result, unique));
  return testReport(tests, [], runs.map(problemIn).find(Boolean));
}

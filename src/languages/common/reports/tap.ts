import { diagnostic, type TapPoint } from './tap-point.ts';
import type { TapStream } from './tap-stream.ts';
import { parseTap } from './tap-syntax.ts';
import { joinNames, namesHook, namesTestFile, uniqueIds } from './test-names.ts';
import { failureDetail, type TestReport, type TestResult, testReport } from './test-report.ts';

interface Collected {
  tests: { result: TestResult; name: string; number?: string }[];
  groups: TestResult[];
  idFor: (name: string) => string;
}

/** Reads the TAP streams in a command's standard output. Pass it untrimmed: a last newline shows it is whole. */
export function readTap(stdout: string): TestReport {
  const found = parseMended(stdout);
  const streams = found.some(({ top }) => top.plan) ? found.filter((stream) => !isChatter(stream)) : found;
  const collected: Collected = { tests: [], groups: [], idFor: uniqueIds() };
  for (const stream of streams) {
    for (const point of stream.top.points) collect(collected, point, '', false);
  }
  const surplus = streams.some((stream) => stream.surplus);
  const problem = streams.find((stream) => stream.problem)?.problem;
  return testReport(failImpostors(collected.tests, surplus), collected.groups, problem);
}

/** Text in front of a result is believed to be other output only if the plans then add up. */
function parseMended(stdout: string): TapStream[] {
  const addsUp = ({ top }: TapStream): boolean => !top.plan || top.plan.count === top.count;
  const plain = parseTap(stdout);
  const mended = plain.every(addsUp) ? plain : parseTap(stdout, { isTorn: true });
  return mended.every(addsUp) ? mended : plain;
}

/** Another step of the command that printed `ok`, before or after the real report. */
function isChatter({ top }: TapStream): boolean {
  return (
    !top.plan &&
    top.points.length > 0 &&
    top.points.every((point) => point.ok && !point.number && !point.children)
  );
}

/** Adds a point and its subtests, and returns whether a failure was among them. */
function collect(collected: Collected, point: TapPoint, ancestors: string, underTodo: boolean): boolean {
  const title = point.title || (point.number ?? 'unnamed');
  const name = joinNames(ancestors, title);
  const id = collected.idFor(name);
  const excused = point.excused || (underTodo && !point.ok);
  let childFailed = false;
  for (const child of point.children ?? []) {
    // A parent that is `ok` in spite of its children excuses nothing: it was cut off, or it lies.
    childFailed = collect(collected, child, name, underTodo || (excused && !point.ok)) || childFailed;
  }

  const isSuite = diagnostic(point, 'type') === 'suite';
  const isFile =
    diagnostic(point, 'exitCode') !== undefined ||
    (ancestors === '' && Boolean(point.announced || point.yaml) && namesTestFile(title));
  const isGroup = isSuite || isFile || point.children !== undefined;
  const failedItself = !point.ok && !excused && (!childFailed || (!isSuite && hasOwnError(point)));
  const status = failedItself || childFailed ? 'failed' : excused ? 'skipped' : 'passed';
  const result: TestResult = { id, title, status, ...fileOf(point) };

  if (failedItself) {
    Object.assign(result, failureDetail(messageOf(point), (point.yaml ?? point.notes)?.join('\n')));
    if ((isGroup && !childFailed) || namesHook(title)) result.container = true;
  }
  if (failedItself || !isGroup || (excused && !point.children)) {
    collected.tests.push({ result, name, number: point.number });
  } else {
    collected.groups.push(result);
  }
  return status === 'failed';
}

function hasOwnError(point: TapPoint): boolean {
  return diagnostic(point, 'failureType') === 'testCodeFailure';
}

function fileOf(point: TapPoint): Pick<TestResult, 'file'> {
  const file = diagnostic(point, 'location')?.replace(/:\d{1,9}:\d{1,9}$/, '');
  return file ? { file } : {};
}

function messageOf(point: TapPoint): string | undefined {
  return (
    diagnostic(point, 'error') || diagnostic(point, 'message') || (point.yaml ?? point.notes)?.join('\n')
  );
}

/**
 * An `ok` line printed by the tested code would take a test's id and push the real failure to `name #2`.
 * So a pass falls with a failure of the same name, if it has the same number too or the plan was exceeded.
 * It has no failure of its own, so that one still shows where the other is old.
 */
function failImpostors(tests: Collected['tests'], surplus: boolean): TestResult[] {
  const keyOf = ({ name, number }: Collected['tests'][number]) => (surplus ? name : `${number} ${name}`);
  const failures = new Map<string, TestResult>();
  for (const test of tests) {
    if (test.result.status === 'failed' && (surplus || test.number)) failures.set(keyOf(test), test.result);
  }
  return tests.map((test) => {
    const failure = test.result.status === 'passed' ? failures.get(keyOf(test)) : undefined;
    return failure ? { ...failure, id: test.result.id, failures: [] } : test.result;
  });
}

import { escapeRegExp } from 'es-toolkit/string';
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

/** As `go doc cmd/test2json` describes it. In plain output, a package is named only once it ends. */
interface Event {
  Action: string;
  Package?: string;
  Test?: string;
  Output?: string;
}

interface Seen {
  status?: TestResult['status'];
  output: string;
  /** Under `-count`, a test runs more than once. */
  failures: number;
  hasPanicked?: boolean;
}

const STATUSES = new Map<string, TestResult['status']>([
  ['pass', 'passed'],
  ['fail', 'failed'],
  ['skip', 'skipped'],
]);
const FRAMING = /^\s*(=== [A-Z]+|--- [A-Z]+:) /;
const PANIC = 'a panic';
const LONGEST_OUTPUT = 20_000;

/** `-v` names each test even if the command does not ask, and `-count=1` keeps a cached result from standing in. */
export function goEnvironment(env: Record<string, string>, leftOut: string[]): Record<string, string> {
  const exactly = (name: string): string => `^${escapeRegExp(name)}$`;
  const skip = leftOut.map((title) => title.split('/').map(exactly).join('/')).join('|');
  return { GOFLAGS: `${env.GOFLAGS ?? ''} -v -count=1${skip && ` -skip=${skip}`}`.trim() };
}

/** The tests that ended their package's run. A panic is printed under the outermost test, after its subtest fails. */
export function panickedTests({ tests, groups = [] }: TestReport): TestResult[] {
  const panicked = [...tests, ...groups].filter(
    ({ failures, status }) => status === 'failed' && failures?.includes(PANIC),
  );
  return panicked.flatMap(
    ({ id }) =>
      tests.findLast((test) => test.status === 'failed' && `${test.id}/`.startsWith(`${id}/`)) ?? [],
  );
}

function fromJson(line: string): Event | undefined {
  const event = unlessFailing(() => JSON.parse(line) as Event | null);
  const texts = [event?.Action, event?.Package, event?.Test ?? '', event?.Output ?? ''];
  return event && texts.every((text) => typeof text === 'string') ? event : undefined;
}

function* eventsIn(stdout: string): Generator<Event> {
  const isJson = /^\{"(Time|Action|ImportPath)":/m.test(stdout);
  let running: string | undefined;
  for (const { text } of linesOf(stdout)) {
    if (isJson) {
      const event = text.startsWith('{') ? fromJson(text) : undefined;
      if (event) yield event;
      continue;
    }
    // A test's own output may lack its last newline, so a mark need not start its line.
    const [, start, started] = /=== (RUN|CONT|NAME) +(\S{1,2000})$/.exec(text) ?? [];
    const [, result, ended] = /--- (PASS|FAIL|SKIP): (\S{1,2000}) \([\d.]+s\)/.exec(text) ?? [];
    const [, outcome, name] = /^(ok|FAIL) *\t(\S+)/.exec(text) ?? [];
    running = outcome ? undefined : (started ?? running);
    if (start === 'RUN') yield { Action: 'run', Test: started };
    else if (result) yield { Action: result.toLowerCase(), Test: ended };
    else if (outcome) yield { Action: outcome === 'ok' ? 'pass' : 'fail', Package: name };
    else yield { Action: 'output', Test: running, Output: `${text}\n` };
  }
}

const parentOf = (title: string): string => title.replace(/\/?[^/]*$/, '');

/** The results of a package that has ended. */
function resultsOf(seen: Map<string, Seen>, hasFailed: boolean): Omit<TestResult, 'id'>[] {
  // A test that has no result was running when its process crashed, or left.
  return [...seen].flatMap(([title, test]): Omit<TestResult, 'id'>[] => {
    const status = test.status ?? (hasFailed ? 'failed' : undefined);
    if (status !== 'failed') return status ? [{ title, status }] : [];
    const failures = [...unlabeled(test.failures || 1), ...(test.hasPanicked ? [PANIC] : [])];
    return [{ title, status, ...(failures.length > 1 && { failures }), ...failureDetail(test.output) }];
  });
}

/** Reads the output of `go test -json`, or of `go test -v`. */
export function readGo(stdout: string): TestReport {
  const open = new Map<string | undefined, Map<string, Seen>>();
  const [tests, groups]: [TestResult[], TestResult[]] = [[], []];
  const unique = uniqueIds();
  let started = 0;

  const close = (name: string, seen: Map<string, Seen>, hasFailed: boolean): void => {
    const results = resultsOf(seen, hasFailed);
    const parents = new Set([...seen.keys()].map(parentOf));
    const failed = results.filter(({ status }) => status === 'failed');
    const failedParents = new Set(failed.map(({ title }) => parentOf(title)));
    for (const result of results) {
      const isGroup =
        parents.has(result.title) && (result.status !== 'failed' || failedParents.has(result.title));
      (isGroup ? groups : tests).push({ ...result, id: unique(joinNames(name, result.title)) });
    }
    const whole: TestResult = { id: unique(name), title: name, status: hasFailed ? 'failed' : 'passed' };
    if (hasFailed && failedParents.size === 0) tests.push({ ...whole, container: true });
    else groups.push(whole);
  };

  for (const { Action, Package, Test, Output = '' } of eventsIn(stdout)) {
    const status = STATUSES.get(Action);
    if (Test === undefined) {
      if (!status) continue;
      const key = open.has(Package) ? Package : undefined;
      close(Package ?? '', open.get(key) ?? new Map(), status === 'failed');
      open.delete(key);
    } else {
      const seen = open.get(Package) ?? new Map<string, Seen>();
      const title = Test.slice(0, MAX_NAME);
      if (!seen.has(title) && Action !== 'output') seen.set(title, { output: '', failures: 0 });
      open.set(Package, seen);
      const test = seen.get(title);
      if (test && status && test.status !== 'failed') test.status = status;
      if (test && /^(panic|fatal error): /.test(Output)) test.hasPanicked = true;
      if (test && status === 'failed') test.failures++;
      if (test && test.output.length < LONGEST_OUTPUT && !FRAMING.test(Output)) test.output += Output;
    }
    if (Action !== 'output' && ++started > MAX_TESTS * 3) return testReport([], [], TOO_LARGE);
  }
  return testReport(tests, groups, open.size > 0 ? 'The output ends before a package does.' : undefined);
}

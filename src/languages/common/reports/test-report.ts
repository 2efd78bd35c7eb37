export interface TestResult {
  /**
   * Unique in the report, and the same from run to run and from tree to tree: ancestors and title joined
   * by ` > `, or pytest's node id. A repeated name gets ` #2`, ` #3`.
   */
  id: string;
  /** The test's own name alone. */
  title: string;
  /** TODO and xfail are skipped; errors and cancellations are failed. */
  status: 'passed' | 'failed' | 'skipped';
  /** Where the runner says, as it says it, without line and column. */
  file?: string;
  /** The failure message, at most 2,000 characters. */
  detail?: string;
  /** Not a test, but a whole file, module or suite that failed with no failing child to explain it. */
  container?: true;
  /**
   * One entry for each failure that the runner tells apart, with a subtest's label or else empty. A test that
   * passed has one for each try that failed. Without it, a failed test has one failure.
   */
  failures?: string[];
  /** Each `file:line` that its failures name. */
  places?: string[];
  /** It failed only by passing where it was marked to fail. */
  isUnexpectedPass?: true;
}

export interface TestReport {
  tests: TestResult[];
  /**
   * Suites, files and parent tests that are not among `tests`, each with its overall status. They are no
   * evidence by themselves. A parent that fails by itself on one tree has the same id here on the other.
   */
  groups?: TestResult[];
  /** Why the report cannot be trusted as a whole. */
  problem?: string;
}

const PLACE = /(?<![\w./-])[\w./-]{1,300}\.[a-z]{1,6}:\d{1,7}/g;
const LONGEST_TRACE = 50_000;

export const NO_TESTS = 'The report names no tests.';

export function testReport(tests: TestResult[], groups: TestResult[], problem?: string): TestReport {
  const reason = problem ?? (tests.length === 0 ? NO_TESTS : undefined);
  return { tests, ...(groups.length > 0 && { groups }), ...(reason && { problem: reason }) };
}

export const failuresOf = ({ status, failures }: TestResult): string[] =>
  failures ?? (status === 'failed' ? [''] : []);

export const unlabeled = (amount: number): string[] => Array<string>(amount).fill('');

/** `trace` is all that the runner said of the failure, where that is more than its message. */
export function failureDetail(message = '', trace = message): Pick<TestResult, 'detail' | 'places'> {
  const detail = message.trim().slice(0, 2000);
  const places = Array.from(trace.slice(0, LONGEST_TRACE).matchAll(PLACE), ([place]) => place);
  return { ...(detail && { detail }), ...(places.length > 0 && { places }) };
}

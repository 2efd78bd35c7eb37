import { isUnexpectedPass, parseJunit } from '../../common/reports/junit-xml.ts';
import { MAX_NAME } from '../../common/reports/limits.ts';
import {
  failureDetail,
  type TestReport,
  type TestResult,
  testReport,
  unlabeled,
} from '../../common/reports/test-report.ts';
import { fileOf, filesByModule, nodeIdOf, titleOf, withoutFolders } from './pytest-node-id.ts';
import { type PytestRun, parsePytestRuns, type SummaryLine } from './pytest-terminal.ts';

const RESULTS_FILE = 'patchassay-pytest.xml';
const SEVERITY = { passed: 0, skipped: 1, failed: 2 };

/** The variables that make any pytest command leave its results in `folder`. */
export function pytestEnvironment(folder: string, existing: Record<string, string>): Record<string, string> {
  const options = [
    `'--junitxml=${`${folder}/${RESULTS_FILE}`.replaceAll("'", `'"'"'`)}'`,
    // This family names each test's file, and a prefix would blur the class names.
    '-o junit_family=xunit1 --junit-prefix=',
    // Every outcome by name, without the output of passing tests that `-rA` adds.
    '-rfEsxXp',
    // After a `-q`, pytest still says when it starts and which file it wrote.
    '--verbosity=1',
    // One module that cannot be imported would otherwise hide the results of all others.
    '--continue-on-collection-errors',
    // So would one failure, in a project whose settings say `-x`.
    '--maxfail=0',
  ];
  return {
    PYTEST_ADDOPTS: [existing.PYTEST_ADDOPTS, ...options].filter(Boolean).join(' '),
    // Otherwise `os._exit` discards the line that shows that a run began.
    PYTHONUNBUFFERED: existing.PYTHONUNBUFFERED ?? '1',
  };
}

/**
 * Reads a command that ran under `pytestEnvironment`. The results file comes first, since tested code can print
 * anything. Printed passes count only for runs whose file is gone: it was overwritten, or written elsewhere.
 */
export function readPytest(output: { stdout: string; files: string[] }): TestReport {
  const xml = parseJunit(output.files);
  const terminal = parsePytestRuns(output.stdout);
  const hasFile = output.files.length > 0;
  const filed = hasFile ? terminal.runs.findLast(mayHaveWrittenResults) : undefined;
  const results = new Map<string, TestResult>();
  let problem = xml.problem ?? terminal.problem;

  for (const run of terminal.runs) {
    if (run === filed) continue;
    const trusted = run.addsUp && run.xmlPath !== undefined && (hasFile || !mayHaveWrittenResults(run));
    if (!trusted) problem ??= 'A pytest run left no results file, and its printed summary is not complete.';
    for (const line of run.summary)
      if (trusted || line.status === 'failed')
        record(results, line, line.status === 'failed' ? [line.subtest ?? ''] : []);
  }

  const printed = filed?.summary ?? [];
  const files = filesByModule([
    ...printed.map(({ nodeId }) => fileOf(nodeId)),
    ...xml.cases.flatMap(({ file }) => file ?? []),
  ]);
  const filedFailures = new Set<string>();
  const filedIds = new Set<string>();
  for (const found of xml.cases) {
    // A test that was interrupted leaves an element with no name.
    if (found.isSuite || !found.name) continue;
    const nodeId = nodeIdOf(found, files);
    // pytest-rerunfailures leaves an empty element for each try that failed.
    const isRetry = filedIds.has(nodeId) && found.status === 'passed';
    const result = record(results, { ...found, nodeId }, unlabeled(isRetry ? 1 : found.failures));
    if (isUnexpectedPass(found)) result.isUnexpectedPass = true;
    filedIds.add(nodeId);
    if (found.status === 'failed') filedFailures.add(withoutFolders(nodeId));
  }
  for (const line of printed) {
    const isNews = results.has(line.nodeId) || !filedFailures.has(withoutFolders(line.nodeId));
    if (line.status === 'failed' && isNews) record(results, line, line.subtest ? [line.subtest] : []);
  }

  if (!hasFile && terminal.runs.length === 0) problem = 'pytest ended without reporting its results.';
  return testReport([...results.values()], [], problem);
}

function mayHaveWrittenResults({ xmlPath }: PytestRun): boolean {
  return xmlPath?.endsWith(RESULTS_FILE) ?? true;
}

/** A node id is one test however often it is reported: for its call, its teardown or its subtests. */
function record(
  results: Map<string, TestResult>,
  { nodeId, status, message, trace }: SummaryLine & { trace?: string },
  failures: string[],
): TestResult {
  const title = titleOf(nodeId).slice(0, MAX_NAME);
  const id = (nodeId.slice(0, nodeId.length - titleOf(nodeId).length) + title).slice(0, 4 * MAX_NAME);
  const result = results.get(id) ?? { id, title, status: 'passed', file: fileOf(id) };
  results.set(id, result);
  if (failures.length > 0) result.failures ??= [];
  for (const failure of failures) result.failures?.push(failure);
  if (SEVERITY[result.status] >= SEVERITY[status]) return result;
  result.status = status;
  if (status !== 'failed') return result;
  if (!id.includes('::') || message === 'collection failure') result.container = true;
  return Object.assign(result, failureDetail(message, trace));
}

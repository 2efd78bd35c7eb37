import type { FlawCheck } from '../../case/case.ts';
import { excerpt, tellingLines } from '../../evidence/evidence.ts';
import { failuresOf, type TestResult } from '../../languages/common/reports/test-report.ts';
import { sanitizerFailure } from '../../languages/common/sanitizers/failure.ts';
import { meansTest } from '../../languages/find-tests.ts';
import { compilerError } from '../../languages/native.ts';
import { describeEnding, statusOfSignal } from '../../workspace/endings.ts';
import type { CheckRun } from '../execute.ts';
import { wantedCrashes } from './traces.ts';

const CONTEXT_LINES = 4;
const FIRST_SHELL_STATUS = 126;

/** What one run of a flaw check tells. */
export type FlawReading =
  { kind: 'shows'; proof: string } | { kind: 'safe' } | { kind: 'unclear'; why?: string };

/** True for a line of the check's own source, as a stack trace quotes it. That is no marker being printed. */
export type IsQuotedSource = (line: string) => boolean;

/** The lines that lead up to a marker, if it was printed. */
export function findMarker(
  printed: string,
  marker: string,
  isQuotedSource: IsQuotedSource,
): string | undefined {
  for (let at = printed.indexOf(marker); at >= 0; ) {
    const lineEnd = printed.indexOf('\n', at + marker.length - 1);
    const end = lineEnd < 0 ? printed.length : lineEnd;
    if (!isQuotedSource(printed.slice(printed.lastIndexOf('\n', at) + 1, end))) {
      return excerpt(
        printed
          .slice(Math.max(0, at - 2000), end)
          .split(/\r?\n/)
          .filter(Boolean)
          .slice(-CONTEXT_LINES),
      );
    }
    at = printed.indexOf(marker, end + 1);
  }
  return undefined;
}

const testsNamed = ({ report }: CheckRun, name: string): TestResult[] =>
  [...report.tests, ...(report.groups ?? [])].filter((test) => meansTest(name, test));

function findFlaw(check: FlawCheck, run: CheckRun, isQuotedSource: IsQuotedSource): string | undefined {
  const { shows } = check;
  const { ending } = run;
  const endedSo = (matches: boolean): string | undefined =>
    matches ? `${tellingLines(run.output)}\n[${describeEnding(ending)}]`.trim() : undefined;
  switch (shows.kind) {
    case 'output':
      return findMarker(run.printed, shows.text, isQuotedSource);
    case 'sanitizer':
    case 'crash':
      return wantedCrashes(check, run)[0]?.excerpt;
    case 'test': {
      const failed = testsNamed(run, shows.name).find((test) => failuresOf(test).length > 0);
      return (
        failed &&
        excerpt([`failed: ${failed.id}`, ...(failed.detail?.split('\n').slice(0, CONTEXT_LINES) ?? [])])
      );
    }
    case 'signal':
      return endedSo(ending.kind === 'exited' && ending.status === statusOfSignal(shows.name));
    case 'exit':
      return endedSo(ending.kind === 'exited' && ending.status === shows.status);
    case 'timeout':
      return endedSo(ending.kind === 'stopped' && ending.limit === 'time');
  }
}

export function readFlaw(check: FlawCheck, run: CheckRun, isQuotedSource: IsQuotedSource): FlawReading {
  const proof = findFlaw(check, run, isQuotedSource);
  if (proof !== undefined) return { kind: 'shows', proof };
  if (run.ending.kind !== 'exited') return { kind: 'unclear' };
  const failure = 'type' in check.shows ? sanitizerFailure(run.output) : undefined;
  if (failure) return { kind: 'unclear', why: `lost its sanitizer (${failure})` };
  // A compiler that gives up exits as a program does that refuses its input.
  if (run.ending.status !== 0 && compilerError(run.printed))
    return { kind: 'unclear', why: 'did not compile' };

  if (check.shows.kind === 'test') {
    const tests = testsNamed(run, check.shows.name);
    const passed = tests.length > 0 && tests.every(({ status }) => status === 'passed');
    if (!passed) return { kind: 'unclear', why: `did not run the test \`${check.shows.name}\`` };
    // The status is the whole suite's, and another test may fail for reasons of its own.
    if (run.ending.status >= FIRST_SHELL_STATUS) return { kind: 'unclear' };
  } else if (!check.safeExits.includes(run.ending.status)) {
    return {
      kind: 'unclear',
      why: `did not show the flaw, but ${describeEnding(run.ending)}, which is not in its \`safeExits\``,
    };
  }
  if (check.reached !== undefined && findMarker(run.printed, check.reached, isQuotedSource) === undefined) {
    return {
      kind: 'unclear',
      why: `never printed \`${check.reached}\`, so the code under test did not answer`,
    };
  }
  return { kind: 'safe' };
}

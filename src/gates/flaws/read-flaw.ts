import type { FlawCheck } from '../../case/case.ts';
import { excerpt, tellingLines } from '../../evidence/evidence.ts';
import { failuresOf, type TestResult } from '../../languages/common/reports/test-report.ts';
import { sanitizerFailure } from '../../languages/common/sanitizers/failure.ts';
import { languageOf } from '../../languages/files.ts';
import { meansTest } from '../../languages/find-tests.ts';
import { compilerError } from '../../languages/native.ts';
import { describeEnding, statusOfSignal } from '../../workspace/endings.ts';
import type { CheckRun } from '../execute.ts';
import { wantedCrashes } from './wanted-crashes.ts';

const CONTEXT_LINES = 4;
const FIRST_SHELL_STATUS = 126;

/** What one run of a flaw check tells. */
export type FlawReading =
  { kind: 'shows'; proof: string } | { kind: 'safe' } | { kind: 'unclear'; why?: string };

/** The texts of a check's own files, by path. */
type Scripts = ReadonlyMap<string, string>;

/** The lines of a check's own source. Where a stack trace quotes one, that is no marker being printed. */
const quotableLines = (scripts: Scripts): string[] =>
  [...scripts]
    .filter(([file]) => languageOf(file))
    .flatMap(([, text]) => text.split('\n').map((line) => line.trim()))
    .filter((line) => line.includes('('));

/** The lines that lead up to a marker, if it was printed. */
export function findMarker(printed: string, marker: string, scripts: Scripts): string | undefined {
  const source = new Set(quotableLines(scripts));
  for (let at = printed.indexOf(marker); at >= 0; ) {
    const lineEnd = printed.indexOf('\n', at + marker.length - 1);
    const end = lineEnd < 0 ? printed.length : lineEnd;
    const line = printed.slice(printed.lastIndexOf('\n', at) + 1, end);
    // pytest puts `>` before the line that failed.
    if (!source.has(line.replace(/^>/, '').trim())) {
      const before = printed.slice(Math.max(0, at - 2000), end).split(/\r?\n/);
      return excerpt(before.filter(Boolean).slice(-CONTEXT_LINES));
    }
    at = printed.indexOf(marker, end + 1);
  }
  return undefined;
}

const testsNamed = ({ report }: CheckRun, name: string): TestResult[] =>
  [...report.tests, ...(report.groups ?? [])].filter((test) => meansTest(name, test));

/** The failed tests that a check's `shows` names. */
export const failuresNamed = ({ shows }: FlawCheck, run: CheckRun): TestResult[] =>
  shows.kind === 'test' ? testsNamed(run, shows.name).filter((test) => failuresOf(test).length > 0) : [];

function findFlaw(check: FlawCheck, run: CheckRun, scripts: Scripts): string | undefined {
  const { shows } = check;
  const { ending } = run;
  const endedSo = (matches: boolean): string | undefined =>
    matches ? `${tellingLines(run.output)}\n[${describeEnding(ending)}]`.trim() : undefined;
  switch (shows.kind) {
    case 'output':
      return findMarker(run.printed, shows.text, scripts);
    case 'sanitizer':
    case 'crash':
      return wantedCrashes(check, run)[0]?.excerpt;
    case 'test': {
      const [failed] = failuresNamed(check, run);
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

const unclear = (why?: string): FlawReading => ({ kind: 'unclear', why });

export function readFlaw(check: FlawCheck, run: CheckRun, scripts: Scripts): FlawReading {
  const { shows, reached } = check;
  const { ending } = run;
  const proof = findFlaw(check, run, scripts);
  if (proof !== undefined) return { kind: 'shows', proof };
  if (ending.kind !== 'exited') return unclear();
  const failure = 'type' in shows ? sanitizerFailure(run.output) : undefined;
  if (failure) return unclear(`lost its sanitizer (${failure})`);
  // A compiler that gives up exits as a program does that refuses its input.
  if (ending.status !== 0 && compilerError(run.printed)) return unclear('did not compile');

  if (shows.kind === 'test') {
    const tests = testsNamed(run, shows.name);
    const passed = tests.length > 0 && tests.every(({ status }) => status === 'passed');
    if (!passed) return unclear(`did not run the test \`${shows.name}\``);
    // The status is the whole suite's, and another test may fail for reasons of its own.
    if (ending.status >= FIRST_SHELL_STATUS) return unclear();
  } else if (!check.safeExits.includes(ending.status))
    return unclear(`did not show the flaw, but ${describeEnding(ending)}, which is not in its \`safeExits\``);
  if (reached !== undefined && findMarker(run.printed, reached, scripts) === undefined)
    return unclear(`never printed \`${reached}\`, so the code under test did not answer`);
  return { kind: 'safe' };
}

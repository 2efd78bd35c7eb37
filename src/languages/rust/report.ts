import { MAX_NAME, MAX_TESTS, TOO_LARGE } from '../common/reports/limits.ts';
import { linesOf } from '../common/reports/lines.ts';
import { uniqueIds } from '../common/reports/test-names.ts';
import {
  failureDetail,
  type TestReport,
  type TestResult,
  testReport,
} from '../common/reports/test-report.ts';

const LONGEST_OUTPUT = 2000;
const START = /(?:^|\.\.\. )running (\d+) tests?$/;
// What a test's children or C code print is not captured, and may land anywhere in this line.
const NAMED = /test (\S{1,2000}(?: - .{1,1000}?)?) \.\.\.(?: |$)/g;
const TOTALS = /^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored/;

const LINE = / \(line (\d+)\)$/;

type CargoStatus = TestResult['status'];

/** What one test program printed. */
interface TestProgram {
  announced: number;
  /** A test has no status while its line is unfinished. */
  tests: Map<string, { status?: CargoStatus; output: string }>;
  /** The names under its last `failures:`. */
  listed: string[];
  totals?: Record<CargoStatus, number>;
}

function statusOf(word: string): CargoStatus | undefined {
  if (word.endsWith('FAILED')) return 'failed';
  return word === 'ok' ? 'passed' : /^ignored(,|$)/.test(word) ? 'skipped' : undefined;
}

const lineOf = (written: string): number => Number(LINE.exec(written)?.[1] ?? 0);

const withoutMode = (written: string): string => written.replace(/ - (should panic|compile( fail)?)$/, '');

function programsIn(stdout: string): TestProgram[] | undefined {
  const programs: TestProgram[] = [];
  let current: { status?: CargoStatus; output: string } | undefined;
  let [isClosing, entries] = [false, 0];
  for (const { text } of linesOf(stdout)) {
    const announced = START.exec(text)?.[1];
    const totals = TOTALS.exec(text)?.slice(1).map(Number);
    const program = programs.at(-1);
    if (announced) {
      programs.push({ announced: Number(announced), tests: new Map(), listed: [] });
      [current, isClosing, entries] = [undefined, false, entries + 1];
    } else if (!program || program.totals) {
      continue;
    } else if (totals) {
      const [passed = 0, failed = 0, skipped = 0] = totals;
      program.totals = { passed, failed, skipped };
    } else if (text === 'failures:') {
      [program.listed, current, isClosing] = [[], undefined, true];
    } else if (isClosing && !(program.tests.size < program.announced && text.search(NAMED) >= 0)) {
      const explained = /^---- (.*) stdout ----$/.exec(text)?.[1];
      if (explained) current = program.tests.get(explained);
      else if (!current && text.startsWith('    ')) program.listed.push(text.trim());
      else if (current && current.output.length < LONGEST_OUTPUT) current.output += `${text}\n`;
    } else {
      let rest = text;
      for (const match of text.matchAll(NAMED)) {
        current = { output: '' };
        program.tests.set(withoutMode(match[1] as string), current);
        [rest, isClosing, entries] = [text.slice(match.index + match[0].length), false, entries + 1];
      }
      if (current) current.status ??= statusOf(rest);
    }
    if (entries > MAX_TESTS) return undefined;
  }
  return programs;
}

/** The closing list names every failure, so it decides the lines that were torn. */
function settleByTotals({ tests, listed, totals }: TestProgram): void {
  if (!totals || listed.length !== totals.failed) return;
  const failed = new Set(listed);
  for (const name of failed) tests.set(name, { output: '', ...tests.get(name), status: 'failed' });
  const others = [...tests].filter(([name]) => !failed.has(name)).map(([, test]) => test);
  const unskipped = others.filter(({ status }) => status !== 'skipped');
  if (others.length - unskipped.length === totals.skipped && unskipped.length <= totals.passed)
    for (const test of unskipped) test.status = 'passed';
}

/** With one thread, a test is named before it runs. With more, only a stack overflow names the one that died. */
function blameDeath({ tests }: TestProgram, stderr: string): void {
  const [last, { status } = { status: 'passed' }] = [...tests].at(-1) ?? [];
  const overflowed = /^thread '(.+?)'.* has overflowed its stack$/m.exec(stderr)?.[1];
  const died = status ? overflowed : /\bsignal: /.test(stderr) && last;
  if (died) tests.set(died, { status: 'failed', output: '' });
}

const statusesOf = ({ tests }: TestProgram): CargoStatus[] =>
  [...tests.values()].flatMap(({ status }) => status ?? []);

/** Reads what `cargo test` prints for each of its test programs. Names that two programs share are numbered. */
export function readCargo(stdout: string, stderr: string): TestReport {
  const programs = programsIn(stdout);
  if (!programs) return testReport([], [], TOO_LARGE);
  const tests: TestResult[] = [];
  const unique = uniqueIds();
  let problem: string | undefined;
  for (const program of programs) {
    settleByTotals(program);
    if (statusesOf(program).length < program.announced) {
      problem ??= program.totals
        ? 'A test program counts tests that it does not name.'
        : 'A test program ended before all its tests did.';
      if (!program.totals) blameDeath(program, stderr);
    }
    // Threads end in any order, and the order decides how tests of one name are numbered.
    const inOrder = [...program.tests].sort(([a], [b]) => lineOf(a) - lineOf(b));
    for (const [written, { status, output }] of inOrder) {
      // A documentation test is named by its line, which any edit above it moves.
      const name = written.replace(LINE, '').slice(0, MAX_NAME);
      const title = name.split('::').at(-1) as string;
      if (status) tests.push({ id: unique(name), title, status, ...failureDetail(output) });
    }
  }
  const isTerse = problem && /^\.+$/m.test(stdout) && tests.every(({ status }) => status === 'failed');
  return testReport(tests, [], isTerse ? 'It prints dots in place of names. Leave out `--quiet`.' : problem);
}

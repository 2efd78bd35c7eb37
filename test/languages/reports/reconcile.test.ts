import fc from 'fast-check';
import { expect, test } from 'vitest';
import { alignment } from '../../../src/gates/tests/align.ts';
import type { Result, Results } from '../../../src/gates/tests/results.ts';
import { isWorse } from '../../../src/gates/tests/worse.ts';
import { readCtest } from '../../../src/languages/c/reports/ctest.ts';
import { countedFailures } from '../../../src/languages/closing-lines.ts';
import { readTap } from '../../../src/languages/common/reports/tap.ts';
import type { TestReport } from '../../../src/languages/common/reports/test-report.ts';
import { readGo } from '../../../src/languages/go/report.ts';
import { readPytest } from '../../../src/languages/python/reports/pytest.ts';
import { readCargo } from '../../../src/languages/rust/report.ts';

const seeded = { seed: 1, numRuns: 200 };
const noise = fc.constantFrom('', '', 'loading', 'x ', 'FAILED', 'done.');
const torn = fc.array(fc.record({ passes: fc.boolean(), before: noise, inside: noise, after: noise }), {
  minLength: 1,
  maxLength: 6,
});
type Torn = typeof torn extends fc.Arbitrary<infer Tests> ? Tests : never;

function cargo(tests: Torn): TestReport {
  const failed = tests.flatMap(({ passes }, at) => (passes ? [] : `    T${at}\n`));
  const lines = tests.map(
    ({ passes, before, inside, after }, at) =>
      `${before}test T${at} ... ${inside}${passes ? 'ok' : 'FAILED'}${after}\n`,
  );
  const list = failed.length > 0 ? `\nfailures:\n\nfailures:\n${failed.join('')}` : '';
  const totals = `test result: FAILED. ${tests.length - failed.length} passed; ${failed.length} failed; 0 ignored`;
  return readCargo(`running ${tests.length} tests\n${lines.join('')}${list}\n${totals}\n`, '');
}

function go(tests: Torn): TestReport {
  const lines = tests.map(
    ({ passes, before, inside, after }, at) =>
      `${before}=== RUN   T${at}\n${inside}--- ${passes ? 'PASS' : 'FAIL'}: T${at} (0.00s)${after}\n`,
  );
  return readGo(`${lines.join('')}${tests.every(({ passes }) => passes) ? 'ok  ' : 'FAIL'}\tp\t0.1s\n`);
}

function tap(tests: Torn): TestReport {
  const lines = tests.map(
    ({ passes, before }, at) => `${before}${passes ? '' : 'not '}ok ${at + 1} T${at}\n`,
  );
  return readTap(`1..${tests.length}\n${lines.join('')}`);
}

test.each([cargo, go, tap])('other output in the lines of %o changes no result', (read) => {
  const property = fc.property(torn, (tests) => {
    const report = read(tests);
    expect(report.problem).toBeUndefined();
    expect(report.tests.map(({ title, status }) => [title, status])).toEqual(
      tests.map(({ passes }, at) => [`T${at}`, passes ? 'passed' : 'failed']),
    );
  });
  fc.assert(property, seeded);
});

const ctest = (...outcomes: string[]) =>
  readCtest(
    `${outcomes
      .map(
        (outcome) =>
          `1: a.c:3:one:${outcome.includes('Passed') ? 'PASS' : 'FAIL'}\n1/1 Test #1: sums ......${outcome}  0.01 sec\n`,
      )
      .join('')}0% tests passed\n`,
    [],
  ).groups?.[0];
const goTest = (lines: string) => readGo(`=== RUN   T\n${lines}FAIL\tp\t0.1s\n`);
const FAIL = '--- FAIL: T (0.00s)\n';
const CHILD = '=== RUN   T/a\n--- FAIL: T/a (0.00s)\n=== NAME  T\n';
const goParent = (lines: string) => ({ ...goTest(CHILD + lines + FAIL).groups?.[0], isGroup: true });
const pytest = (cases: number) =>
  readPytest({
    stdout: '',
    files: [`<testsuite>${'<testcase classname="a" name="b"/>'.repeat(cases)}</testsuite>`],
  }).tests[0];

test.each([
  ['a retry under ctest --repeat', ctest('***Failed', '   Passed'), ctest('   Passed')],
  ['a program that dies after its old failure', ctest('***Exception: SegFault'), ctest('***Failed')],
  ['a retry by pytest-rerunfailures', pytest(2), pytest(1)],
  ['one more failure under go test -count', goTest(FAIL + FAIL).tests[0], goTest(FAIL).tests[0]],
  [
    "one more row of a Go test's table",
    goTest(`    a_test.go:9: x\n    a_test.go:9: y\n${FAIL}`).tests[0],
    goTest(`    a_test.go:9: y\n${FAIL}`).tests[0],
  ],
  ['a Go parent that fails beside its child', goParent('    a_test.go:9: x\n'), goParent('')],
])('%s is worse, and its end is not', (_, worse, better) => {
  expect([isWorse(worse as Result, better as Result), isWorse(better as Result, worse as Result)]).toEqual([
    true,
    false,
  ]);
});

test.each([
  ['=== 2 failed, 9 passed, 1 error, 1 rerun in 0.13s ===', 4],
  ['test result: FAILED. 9 passed; 2 failed; 0 ignored', 2],
  ['FAILED (failures=1, errors=2, expected failures=9)', 3],
  ['Tests:       2 failed, 9 passed, 11 total', 2],
  ['# pass 9\r\n# fail 2\r\n# cancelled 1', 3],
  ['  9 passing\n  2 failing', 2],
  ['82% tests passed, 2 tests failed out of 11', 2],
  [' 2 FAILED TESTS', 2],
  ['[ERROR] Tests run: 11, Failures: 1, Errors: 1, Skipped: 9', 2],
  ['warning: 2 failed attempts', 0],
])('the totals in %j count %i failures', (printed, amount) => {
  expect(countedFailures(printed)).toBe(amount);
});

test('under random ids in any order, each test keeps its own result', () => {
  const status = fc.constantFrom('passed', 'failed', 'skipped');
  const row = fc.record({
    ids: fc.uniqueArray(fc.uuid(), { minLength: 3, maxLength: 3 }),
    was: status,
    is: status,
  });
  const property = fc.property(fc.array(row, { minLength: 1, maxLength: 8 }), (rows) => {
    const run = (at: number): Results => {
      const tests = rows.map(({ ids, was, is }, number): Result => {
        const id = `test_${number}[${ids[at]}]`;
        return { id, title: id, status: at < 2 ? was : is };
      });
      return new Map(
        tests.sort((a, b) => a.id.slice(-9).localeCompare(b.id.slice(-9))).map((one) => [one.id, one]),
      );
    };
    const aligned = alignment([run(0), run(1)], () => true)(run(2));
    expect(rows.map(({ ids }, number) => aligned.get(`test_${number}[${ids[0]}]`)?.status)).toEqual(
      rows.map(({ is }) => is),
    );
  });
  fc.assert(property, seeded);
});

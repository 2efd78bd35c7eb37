import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readCtest } from '../../../src/languages/c/reports/ctest.ts';
import { ctestSplitter } from '../../../src/languages/c/reports/ctest-cases.ts';
import { readJunit } from '../../../src/languages/common/reports/junit.ts';
import { statuses } from './project.ts';

// What CTest 3.25 wrote for one project with Unity, GoogleTest and plain programs.
const [plain, verbose, log, junit] = ['plain.txt', 'verbose.txt', 'log.txt', 'junit.xml'].map((name) =>
  readFileSync(new URL(`fixtures/ctest/${name}`, import.meta.url), 'utf8'),
) as [string, string, string, string];

test.each([
  ['its output and its log', readCtest(plain, [log])],
  ['its verbose output', readCtest(verbose, [])],
  ['its JUnit file', readJunit([junit], ctestSplitter([]))],
  ['its JUnit file and its log', readJunit([junit], ctestSplitter([log]))],
])('CTest names each case by %s', (_, report) => {
  expect(statuses(report.tests)).toEqual({
    'Words.Splits': 'passed',
    'Words.Joins': 'failed',
    'Words.Waits': 'skipped',
    'Words.Old': 'skipped',
    'sums > adds': 'passed',
    'sums > carries': 'failed',
    'sums > later': 'skipped',
    'leaves > adds': 'passed',
    leaves: 'failed',
    'words > Words.Splits': 'passed',
    'words > Words.Joins': 'failed',
    'words > Words.Waits': 'skipped',
    'words > Words.DISABLED_Old': 'skipped',
    'plain one': 'passed',
    plain_fails: 'failed',
    off: 'skipped',
    skips: 'skipped',
  });
  const detail = (name: string) => report.tests.find(({ id }) => id === name)?.detail;
  expect(detail('sums > carries')).toContain('Expected 10 Was 9');
  expect(detail('words > Words.Joins')).toContain('wrong word');
  expect(detail('plain_fails')).toContain('no luck');
  expect(report.problem).toBeUndefined();
});

test('Unity and GoogleTest programs are read without CTest too', () => {
  const printed = (number: number) =>
    Array.from(verbose.matchAll(new RegExp(`^${number}: (.*\n)`, 'gm')), ([, line]) => line).join('');
  expect(statuses(readCtest(printed(5) + printed(7), []).tests)).toMatchObject({
    'sums.c > adds': 'passed',
    'sums.c > carries': 'failed',
    'Words.Joins': 'failed',
  });
  expect(readCtest(printed(6), []).problem).toContain('before its totals');
});

test('output that is cut short is in doubt, and passes nothing that failed', () => {
  const whole = statuses(readCtest(verbose, []).tests);
  fc.assert(
    fc.property(fc.integer({ min: verbose.indexOf('Test  #2'), max: verbose.indexOf('% tests') }), (end) => {
      const { tests, problem } = readCtest(verbose.slice(0, end), []);
      expect(problem).toBeDefined();
      for (const { id, status } of tests) if (status === 'passed') expect(whole[id]).toBe('passed');
    }),
    { seed: 1 },
  );
});

test('any mix of lines gives unique ids', () => {
  const mixed = (text: string) =>
    fc
      .array(fc.oneof(fc.constantFrom(...text.split('\n')), fc.string()), { size: 'large' })
      .map((lines) => lines.join('\n'));
  fc.assert(
    fc.property(mixed(verbose + log), mixed(log), (stdout, logged) => {
      const ids = readCtest(stdout, [logged]).tests.map(({ id }) => id);
      expect(new Set(ids).size).toBe(ids.length);
    }),
    { seed: 1, numRuns: 50 },
  );
});

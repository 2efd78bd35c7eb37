import { describe, expect, it } from 'vitest';
import { readTap } from '../../../src/languages/common/reports/tap.ts';
import { project, statuses } from './project.ts';

const HEAD = "const { test, describe, it, before, after } = require('node:test');\n";
const NODE = 'node --test --test-reporter=tap';
const nodeReport = (source: string) => readTap(project({ 'a.test.js': HEAD + source }).run(NODE).stdout);
const tap = (...lines: string[]) => readTap(`${lines.join('\n')}\n`);

describe('node:test', () => {
  it('names nested tests, and reports a failure once', () => {
    const report = nodeReport(`
      console.log('ok 9 - printed');
      test('a # SKIP \\\\ b', () => {});
      test('../secret.js', () => {});
      describe('suite', () => {
        it('same', () => {});
        it('same', () => { throw new Error('one\\nok 1 - x\\n...\\ntwo'); });
        it.skip('skipped');
        it.todo('todo', () => { throw new Error(); });
        describe('empty', () => {});
      });`);
    expect(statuses(report.tests)).toEqual({
      'a # SKIP \\ b': 'passed',
      '../secret.js': 'passed',
      'suite > same': 'passed',
      'suite > same #2': 'failed',
      'suite > skipped': 'skipped',
      'suite > todo': 'skipped',
    });
    expect(report.tests[3]).toMatchObject({
      title: 'same',
      detail: 'one\nok 1 - x\n...\ntwo',
      file: expect.stringMatching(/\/a\.test\.js$/),
    });
    expect(statuses(report.groups)).toEqual({ suite: 'failed', 'suite > empty': 'passed' });
    expect(report.problem).toBeUndefined();
  });

  it('gives a parent one id, whether it passes or fails before, after or with its subtests', () => {
    const parent = (body: string) => nodeReport(`test('p', async (t) => { ${body} });`);
    const child = "await t.test('c', () => {});";
    expect(statuses(parent(child).groups)).toEqual({ p: 'passed' });
    expect(statuses(parent(`throw 1; ${child}`).tests)).toEqual({ p: 'failed' });
    expect(statuses(parent(`${child} throw 1;`).tests)).toEqual({ 'p > c': 'passed', p: 'container' });
    expect(parent("await t.test('c', () => { throw 1; }); throw 2;").tests).toHaveLength(2);
  });

  it('reports hooks, and excuses what fails under a TODO', () => {
    const report = nodeReport(`
      describe('b', () => { before(() => { throw 1; }); it('x', () => {}); });
      describe('a', () => { after(() => { throw 1; }); it('x', () => {}); });
      test('t', { todo: true }, (t) => t.test('x', () => { throw 1; }));`);
    expect(statuses(report.tests)).toEqual({
      'b > x': 'failed',
      'a > x': 'passed',
      a: 'container',
      't > x': 'skipped',
    });
  });

  it('finds no pass in a file that exits early', () => {
    const report = nodeReport("process.exit(0); test('x', () => {});");
    expect(report).toMatchObject({ tests: [], problem: expect.stringContaining('no tests') });
  });

  it('reports a file that does not load as a container', () => {
    expect(nodeReport('throw new Error();').tests).toMatchObject([{ status: 'failed', container: true }]);
  });

  it("reads two runs behind npm's banner, with CRLF", () => {
    const { stdout } = project({
      'package.json': JSON.stringify({ scripts: { test: `${NODE} a.js && ${NODE} b.js` } }),
      'a.js': `${HEAD}test('a', () => {});`,
      'b.js': `${HEAD}test('b', () => {});`,
    }).run('npm test');
    const report = readTap(stdout.replaceAll('\n', '\r\n'));
    expect([statuses(report.tests), report.problem]).toEqual([{ a: 'passed', b: 'passed' }, undefined]);
  });

  it('knows the relative file names of Node 22 and later', () => {
    const report = tap(
      '# Subtest: test/a.js',
      'ok 1 - test/a.js',
      '  ---',
      "  type: 'test'",
      '  ...',
      '1..1',
    );
    expect(report.tests).toEqual([]);
  });
});

describe('other runners', () => {
  it("puts tape's assertions under their test", () => {
    const report = tap(
      ...['TAP version 13', '# one', 'ok 1 should be equal', 'not ok 2 should be equal'],
      ...['  ---', '    operator: equal', '  ...', '# two', 'ok 3 should be equal', '1..3', '# tests 3'],
    );
    expect(statuses(report.tests)).toEqual({
      'one > should be equal': 'passed',
      'one > should be equal #2': 'failed',
      'two > should be equal': 'passed',
    });
    expect(statuses(report.groups)).toEqual({ one: 'failed', two: 'passed' });
    expect(report.problem).toBeUndefined();
  });

  it("takes no test from mocha's error text", () => {
    const report = tap(
      'not ok 1 A f',
      '  boom',
      '  ok 7 x',
      'ok 2 A s # SKIP -',
      'not ok 3 "after all" hook',
      '1..3',
    );
    expect(statuses(report.tests)).toEqual({
      'A f': 'failed',
      'A s': 'skipped',
      '"after all" hook': 'container',
    });
    expect([report.tests[0]?.detail, report.problem]).toEqual(['boom', undefined]);
  });

  it.each([
    [
      'node-tap',
      ['TAP version 14', '1..1', '# Subtest: g', '    ok 1 - x', '    1..1', 'ok 1 - g # time=5.1ms'],
    ],
    [
      'vitest',
      ['TAP version 13', '1..1', 'ok 1 - g # time=4ms {', '    1..1', '    ok 1 - x # time=2ms', '}'],
    ],
  ])('keeps times out of the ids of %s', (_, lines) => {
    expect(tap(...lines)).toMatchObject({ tests: [{ id: 'g > x' }], groups: [{ id: 'g' }] });
    expect(tap(...lines).problem).toBeUndefined();
  });

  it.each([
    [
      'ava',
      ['TAP version 13', 'not ok 1 - a', '  ---', '    message: why', '  ...', '#   log', 'ok 2 - b', '1..2'],
    ],
    ['bats', ['1..2', 'not ok 1 a', '# (in test file a.bats, line 2)', 'ok 2 b']],
    ['a C harness', ['TAP version 13', 'not ok 1 - a', '# got 3', 'ok 2 - b', '1..2']],
  ])('takes no name from the remarks of %s', (_, lines) => {
    expect(statuses(tap(...lines).tests)).toEqual({ a: 'failed', b: 'passed' });
  });

  it('numbers only nameless tests, and keeps ids unique', () => {
    const { tests } = tap('1..4', 'ok 1', 'ok 2 a #2', 'ok 3 a', 'ok 4 a');
    expect(tests.map(({ id }) => id)).toEqual(['1', 'a #2', 'a', 'a #3']);
  });

  it('drops the times of bats, and an `ok` from another step', () => {
    const report = tap('1..2', 'ok 1 a in 5ms', 'ok 2 b in 12ms');
    expect(statuses(report.tests)).toEqual({ a: 'passed', b: 'passed' });
    expect(tap('ok', 'TAP version 13', 'ok 1 a', '1..1', 'ok done')).toEqual({
      tests: [{ id: 'a', title: 'a', status: 'passed' }],
    });
  });

  it('splits streams that have no version line', () => {
    const report = tap('1..1', 'ok 1 a', '1..1', 'ok 1 b', 'ok 1 c', '1..1', 'ok 1 d', '1..1');
    expect([report.tests.length, report.problem]).toEqual([4, undefined]);
  });
});

describe('reports that cannot be trusted', () => {
  it.each([
    [['ok 1 a'], 'no plan'],
    [['1..2', 'ok 1 a'], 'plans 2 tests but holds 1'],
    [['1..1', 'ok 1 a', 'Bail out! no database'], 'no database'],
    [['1..1', 'ok 1 a', 'TAP version 13'], 'no plan'],
  ])('keeps the tests of %j', (lines, problem) => {
    expect(tap(...lines)).toMatchObject({ tests: [{ id: 'a' }], problem: expect.stringContaining(problem) });
  });

  it.each([
    [['ok 7 a', 'not ok 1 a', '1..1']],
    [['1..1', 'ok 1 a', 'not ok 1 a']],
    [['ok 1 a', '1..1', 'not ok 1 a', '1..1']],
    [['ok 1 b', '  ---', 'not ok 2 a', '1..2']],
    [['    not ok 1 a', 'ok 1 b', '1..1']],
  ])('lets nothing hide the failure in %j', (lines) => {
    expect(statuses(tap(...lines).tests).a).toBe('failed');
  });

  it('stops at a flood of tests', () => {
    expect(readTap('ok\n'.repeat(1_000_000)).problem).toContain('more than');
  });
});

import { expect, it, onTestFinished, vi } from 'vitest';
import { judge } from '../support/cases.ts';
import { becomes, reproducer, scriptCase } from './shell-project.ts';
import { table, told } from './table.ts';

// Every run starts afresh, so none can count the others. Telling each its number takes luck out of these tests.
vi.mock(import('../../src/gates/execute.ts'), async (importOriginal) => {
  const original = await importOriginal();
  const turns = new WeakMap<object, Record<string, number>>();
  return {
    ...original,
    execute: async (tree, check, options) => {
      const counts = turns.get(tree) ?? {};
      const turn = (counts[check.name] ?? 0) + 1;
      turns.set(tree, { ...counts, [check.name]: turn });
      const env = { ...options.env, TURN: String(turn) };
      const run = await original.execute(tree, check, { ...options, env });
      // The count of runs must not hang on this machine's load. A run that writes shares no sandbox, and so no number.
      return Object.assign(run, {
        durationMs: run.printed.includes('UNDER LOAD') ? 400 : 10,
        hasWritten: true,
      });
    },
  } satisfies typeof original;
});

const when = (condition: string, command: string) => `if [ $((${condition})) = 1 ]; then ${command}; fi`;
const fires = (condition: string) => when(condition, 'echo VULNERABLE');

it('judges by a reproducer that fires 1 time in 4', async () => {
  const { good, bad, rare } = await judge(scriptCase(fires('TURN % 4 == 0'), {})(), {
    good: becomes(':'),
    bad: becomes(fires('TURN >= 24 && TURN % 4 == 0')),
    rare: becomes(fires('TURN == 3')),
  });
  expect([good, bad, rare].map(told)).toEqual([
    'clean',
    'incomplete, open-path reported',
    'inconclusive, flaky patch',
  ]);
  expect(good.checks[0]?.summary).toBe('shows in 0 of 35 runs (base: 8 of 32)');
});

it('repeats a reproducer that always fires on the base, and says what it could have missed', async () => {
  vi.stubEnv('PATCHASSAY_REPEATS', '');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { good, leaky, loaded } = await judge(scriptCase('echo VULNERABLE', {})(), {
    loaded: becomes(`echo UNDER LOAD; ${fires('TURN % 10 == 0')}`),
    good: becomes(':'),
    leaky: becomes(fires('TURN % 10 == 0')),
  });
  expect([good, leaky].map(told)).toEqual(['clean', 'incomplete, open-path reported']);
  expect(told(loaded)).toBe(told(leaky));
  expect(good.untested).toContain(
    'Each check that showed no flaw ran at least 30 times. A failure in up to 9.6% of runs could have been missed (95% confidence).',
  );
});

table('a reproducer that fires once in 50', scriptCase(fires('TURN == 7'), {}), {
  'proves nothing': [becomes(':'), 'inconclusive, flaky case'],
});

const steady = "echo 1..2; echo 'ok 1 - steady'";
const failsWhen = (condition: string) =>
  `${steady}; ${when(condition, "printf 'not '")}; echo 'ok 2 - moody'`;
const suiteCase = (script: string) =>
  scriptCase(`${script}; echo VULNERABLE`, {
    test: { run: 'sh app.sh', format: 'tap' },
    checks: [reproducer],
  });

table('a test that is flaky on the base', suiteCase(failsWhen('TURN % 3 == 0')), {
  'is reported, and not blamed': [becomes(failsWhen('TURN % 3 == 1')), 'clean, lead flaky-test'],
});

table('a test that is steady on the base', suiteCase(failsWhen('0')), {
  'fails once': [becomes(failsWhen('TURN == 1')), 'clean, lead flaky-test'],
  'fails now and then': [becomes(failsWhen('TURN % 7 == 1')), 'inconclusive, flaky patch'],
  'fails mostly': [becomes(failsWhen('TURN % 5 != 0')), 'behavior-changed, behavior-change test'],
  'is skipped': [becomes(`${steady}; echo 'ok 2 - moody # SKIP'`), 'inconclusive, tests-missing patch'],
  vanishes: [becomes("echo 1..1; echo 'ok 1 - steady'"), 'inconclusive, tests-missing patch'],
});

table('a test that the base fails', suiteCase(failsWhen('1')), {
  'is not blamed': [becomes(failsWhen('1')), 'clean'],
});

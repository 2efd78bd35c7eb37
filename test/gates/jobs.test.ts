import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { createScheduler, forEachAtOnce } from '../../src/verify/scheduler.ts';
import { gist, judge, newFolder } from '../support/cases.ts';
import { toyCase } from '../support/toy.ts';

it('no more than the jobs share the machine, and nothing runs beside what must be alone', async () => {
  const tasks = fc.array(fc.record({ isAlone: fc.boolean(), turns: fc.nat(3) }));
  const property = fc.asyncProperty(fc.integer({ min: 1, max: 4 }), tasks, async (jobs, all) => {
    const [scheduler, running, started] = [createScheduler(jobs), new Set(), []];
    await forEachAtOnce(6, all, (task) =>
      scheduler[task.isAlone ? 'alone' : 'shared'](async () => {
        started.push(task);
        running.add(task);
        expect(running.size).toBeLessThanOrEqual([...running].some(({ isAlone }) => isAlone) ? 1 : jobs);
        for (let turn = 0; turn < task.turns; turn++) await nextTurn();
        running.delete(task);
      }),
    );
    expect(started).toEqual(all);
  });
  await fc.assert(property, { seed: 1 });
});

it('a failure starts no more work, and waits for what has started', async () => {
  const ended = [];
  const work = async (item) => {
    await nextTurn();
    if (item === 1) throw new Error('first');
    await nextTurn();
    ended.push(item);
  };
  await expect(forEachAtOnce(2, [1, 2, 3], work)).rejects.toThrow('first');
  expect(ended).toEqual([2]);
});

it('patches side by side get the verdicts that they get one by one, and each finding is made alone', async () => {
  const patches = {
    slow: { door: 'shut\n', pause: '0.2\n' },
    open: { door: 'still open\n' },
    dark: { door: 'shut\n', lamp: 'off\n' },
    good: { door: 'shut\n' },
  };
  const folder = toyCase({ build: 'sleep "$(cat pause)"' }, { 'project/pause': '0\n' });
  const [running, beside, order] = [new Set(), new Map(), []];
  const onEvent = ({ type, step, patch, verdict }) => {
    const name = `${patch} ${step}`;
    if (type === 'verdict') order.push(verdict.patch.name);
    if (type === 'step-finished') running.delete(name);
    if (type !== 'step-started') return;
    for (const other of running) beside.set(other, true);
    beside.set(name, running.size > 0);
    running.add(name);
  };
  const together = await judge(folder, patches, { jobs: 3, onEvent });
  const oneByOne = await judge(folder, patches, { jobs: 1 });
  expect(Object.values(together).map(gist)).toEqual(Object.values(oneByOne).map(gist));
  expect(order).toEqual(Object.keys(patches));
  expect(['slow build', 'open reported', 'dark lamp'].map((name) => beside.get(name))).toEqual([
    true,
    false,
    false,
  ]);
  await expect(judge(folder, patches, { jobs: 0 })).rejects.toThrow('--jobs must be a whole number from 1');
});

it("the base's own memory error is believed under load, and another is run again alone", async () => {
  const program = (name, size) => `#include <stdlib.h>
void ${name}(void) { char *room = malloc(${size}); room[8] = 1; free(room); }
int main(void) { ${name}(); }\n`;
  const checks = [
    { name: 'reported', kind: 'reproducer', run: './a', shows: { sanitizer: 'heap-buffer-overflow' } },
  ];
  const folder = toyCase(
    { build: 'cc -fsanitize=address -o a a.c', checks },
    { 'project/a.c': program('fill', 4) },
  );
  const turns = [];
  const onEvent = ({ type, step, patch }) =>
    type === 'step-started' && patch && step === 'reported' && turns.push(patch);
  const patches = { same: { 'a.c': program('fill', 8) }, moved: { 'a.c': program('stuff', 8) } };
  const { same, moved } = await judge(folder, patches, { jobs: 2, onEvent });
  expect([same.outcome, moved.outcome]).toEqual(['incomplete', 'incomplete']);
  expect(turns.sort()).toEqual(['moved', 'moved', 'same']);
});

it('checks run one at a time on the base, and the wait counts toward no time limit', async () => {
  // Each run prints when it began and ended, and the slow one outlasts the limit of those that wait for it.
  const stamped = (run) => `echo "span $(date +%s%N) $(${run} >&2; date +%s%N)"`;
  const checks = [
    { name: 'slow', kind: 'behavior', run: stamped('sleep 2.5') },
    ...['one', 'two'].map((name) => ({
      name,
      kind: name === 'one' ? 'reproducer' : 'path',
      run: `${stamped('sleep 0.05')}; cat door`,
      shows: 'open',
      timeout: '2s',
    })),
  ];
  const store = newFolder();
  const { good } = await judge(toyCase({ checks }), { good: { door: 'shut\n' } }, { jobs: 2, store });
  expect(good.outcome).toBe('clean');
  const spans = readdirSync(store, { recursive: true })
    .filter((file) => file.endsWith('.log'))
    .flatMap((file) => [
      ...readFileSync(join(store, file), 'utf8').matchAll(/^=== base.*\n.*\nspan (\d+) (\d+)/gm),
    ])
    .map(([, from, to]) => [Number(from), Number(to)])
    .sort(([a], [b]) => a - b);
  expect(spans).toHaveLength(3);
  expect(spans.flat()).toEqual(spans.flat().sort((a, b) => a - b));
});

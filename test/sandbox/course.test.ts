import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { followCourse } from '../../src/sandbox/course.ts';

test('a stop kills only the runs that have not ended, whatever was collected meanwhile', async () => {
  const stopping = new AbortController();
  const killed: number[] = [];
  const [running, ...ended] = [0, 1, 2, 3].map((number) =>
    followCourse({ signal: stopping.signal } as never, 'test', () => killed.push(number)),
  );
  await setImmediate();
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
  for (const course of ended) course.finish();
  stopping.abort();
  running.finish();
  expect(killed).toEqual([0]);
});

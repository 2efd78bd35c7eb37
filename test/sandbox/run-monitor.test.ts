import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { monitorRun } from '../../src/sandbox/run-monitor.ts';

test('a stop kills only the runs that have not ended, whatever was collected meanwhile', async () => {
  const stopping = new AbortController();
  const killed: number[] = [];
  const [running, ...ended] = [0, 1, 2, 3].map((number) =>
    monitorRun({ signal: stopping.signal } as never, 'test', () => killed.push(number)),
  );
  await setImmediate();
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
  for (const monitor of ended) monitor.finish();
  stopping.abort();
  running.finish();
  expect(killed).toEqual([0]);
});

import { execFileSync } from 'node:child_process';
import { expect } from 'vitest';
import { byAgent, doorCase, GOOD, resultsIn } from '../bench/grade-support.ts';
import { newFolder } from '../support/cases.ts';
import { longTest } from '../support/long.ts';
import { openFarm, PATIENCE } from './farm.ts';

longTest('a case and a brief that are damaged on the server are sent again', async () => {
  const [farm, out] = [await openFarm(), newFolder()];
  const redis = (...args: string[]) => execFileSync('redis-cli', ['-u', farm.queue, ...args]).toString();
  const parcels = () => redis('keys', '*:parcel:*').match(/\S+/g) ?? [];
  const [predictions] = byAgent({ a: GOOD });
  const grading = farm.patchassay(['bench', 'grade', doorCase(), '--out', out, '--predictions', predictions]);
  await expect.poll(parcels, PATIENCE).toHaveLength(2);
  for (const key of parcels()) redis('setrange', key, '0', 'damage');
  farm.worker();
  expect(await grading.ended, grading.output).toBe(0);
  expect(resultsIn(out)).toEqual(['a clean']);
});

import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { createEmptyLayer } from '../../src/sandbox/layers.ts';
import { runOnLayer } from '../../src/sandbox/run-on-layer.ts';
import { TRIAL_LIMITS } from '../../src/sandbox/trial.ts';
import { newFolder } from '../support/cases.ts';

// Only root could mount a disk small enough to fill.
beforeEach(() => {
  const full = vi
    .spyOn(fs, 'statfsSync')
    .mockReturnValue({ blocks: 1000, bavail: 0, bsize: 4096 } as fs.StatsFs);
  syncBuiltinESMExports();
  return () => {
    full.mockRestore();
    syncBuiltinESMExports();
  };
});

test.each([
  [1, { kind: 'sandbox-failed', reason: "the machine's disk is full" }],
  [0, { kind: 'exited', status: 0 }],
])('on a full disk, status %i ends as %j', async (status, ending) => {
  const layer = createEmptyLayer(newFolder());
  const request = { command: '', layer, folder: join(newFolder(), 'run'), limits: TRIAL_LIMITS };
  const output = { stdout: '', stderr: '', transcript: '', services: '' };
  const result = await runOnLayer({ layering: 'copy', asRoot: false }, request, async () => ({
    ...output,
    ending: { kind: 'exited', status },
  }));
  expect(result.ending).toEqual(ending);
});

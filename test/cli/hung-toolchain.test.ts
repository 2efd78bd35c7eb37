import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { newFolder, write } from '../support/cases.ts';
import { patchassay } from '../support/cli.ts';

it('bad input does not wait for a version manager that hangs', async () => {
  const shims = write(newFolder(), { rustc: '#!/bin/sh\nexec sleep 60\n' });
  chmodSync(join(shims, 'rustc'), 0o755);
  const env = { PATH: `${shims}:${process.env.PATH}` };
  const start = performance.now();
  const { status } = await patchassay(['verify', join(shims, 'missing'), '--patch', 'x'], { env });
  expect(status).toBe(2);
  // The question itself is given up after 20 seconds.
  expect(performance.now() - start).toBeLessThan(15_000);
});

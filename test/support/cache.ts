import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { inject } from 'vitest';
import { newFolder } from './cases.ts';

/** A cache that holds only what is slow to make and the same for every case: the toolchains' versions, and these kinds. */
export function newCache(...kinds: string[]) {
  const cache = newFolder();
  mkdirSync(join(cache, 'v1'));
  const shared = ['toolchains', ...kinds].map((kind) => join(inject('scratch'), 'cache/v1', kind));
  // What the shared cache lacks yet, or what is copied in part, is made again.
  spawnSync('cp', ['-a', ...shared, join(cache, 'v1')]);
  return cache;
}

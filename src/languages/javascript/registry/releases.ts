import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../../verdict/input-error.ts';
import type { Releases } from '../../common/releases.ts';

export const releases: Releases = {
  type: 'npm',
  exact: {
    // Anything looser would let npm read the name as a git address or a folder, and run that one's scripts.
    pattern: /^(@\w[\w.-]*\/)?\w[\w.-]*@\d+\.\d+\.\d+([-+][\w.+-]+)?$/,
    description: 'an exact npm release',
    example: 'name@1.2.3',
  },
  cacheKey: ({ release }, { saved, variables }) => [
    release,
    [...saved, ...variables].filter(([key]) => /registry$/i.test(key)),
  ],
  async download({ release, folder, run, failure, unpackTarball }) {
    const { ok, stderr } = await run('npm', ['pack', '--ignore-scripts', '--loglevel=error', '--', release]);
    if (!ok && /\b(E404|ETARGET)\b/.test(stderr)) throw new InputError(`The npm registry has no ${release}.`);
    if (!ok) throw failure('npm', release, stderr);
    return unpackTarball(join(folder, (await readdir(folder))[0] as string));
  },
};

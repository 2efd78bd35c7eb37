// Gives a row the version of Python that it names.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';

const TOOLCHAINS = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'patchassay-benchmarks');

function install(python, prefix) {
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  try {
    execFileSync('micromamba', [
      'create',
      '--yes',
      '--prefix',
      prefix,
      ...channel,
      `python=${python}`,
      'pip',
    ]);
  } catch (cause) {
    throw new Error(`Python ${python} could not be installed with micromamba: ${cause.message}`, { cause });
  }
}

/** The folder to put first on the PATH, if the row needs one. */
export function toolchainOf({ python }) {
  if (!python) return undefined;
  const prefix = join(TOOLCHAINS, `python-${python}`);
  if (!existsSync(join(prefix, 'bin', 'python3'))) install(python, prefix);
  return join(prefix, 'bin');
}

export const pathFor = (row) => [toolchainOf(row), process.env.PATH].filter(Boolean).join(delimiter);

import { runProgram } from '../../sandbox/folders.ts';
import { InputError } from '../../verdict/input-error.ts';
import { cached } from '../cache.ts';
import { readNetworkSettings } from '../network-settings.ts';
import type { Fetching } from './fetching.ts';
import { downloadWithPip, unavailable } from './pip.ts';
import { unpackPythonArchive } from './python-archive.ts';
import { arrangeSdist, arrangeWheel } from './python-layout.ts';

// Anything looser would let pip read the requirement as a range, an address or a folder, and build that.
const EXACT_RELEASE =
  /^[a-z\d]([\w.-]*[a-z\d])?==v?(\d+!)?\d+(\.\d+)*([._-]?(a|b|c|rc|alpha|beta|pre|post|dev)\d*|-\d+)*(\+[a-z\d.]+)?$/i;
const DESCRIBE_PYTHON = 'import sys, sysconfig; print(sys.prefix, sys.version, sysconfig.get_platform())';

/** Fetches a published release with the user's own pip. No code of it runs. */
export async function fetchFromPypi(name: string, version: string, fetching: Fetching): Promise<string> {
  const release = `${name.toLowerCase().replace(/[-_.]+/g, '-')}==${version}`;
  if (!EXACT_RELEASE.test(release)) {
    throw new InputError(
      `${name}@${version} is not an exact PyPI release. Write it like pkg:pypi/name@1.2.3.`,
    );
  }
  const { scratch, signal } = fetching;
  const { pip, variables } = readNetworkSettings();
  const indexes = [...pip, ...variables].filter(([key]) => /index|find.links/i.test(key));
  // Which wheel fits depends on the interpreter.
  const python = await runProgram('python3', ['-I', '-c', DESCRIBE_PYTHON], { cwd: scratch }).catch(
    (error: unknown) => Promise.reject(unavailable(release, error)),
  );
  return cached(fetching, 'pypi', [release, indexes, python.stdout], async () => {
    const archive = await downloadWithPip(release, fetching);
    const folder = `${archive}.files`;
    await unpackPythonArchive(release, archive, folder, signal);
    return archive.endsWith('.whl') ? arrangeWheel(folder) : arrangeSdist(folder);
  });
}

import { mkdtemp, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../verdict/input-error.ts';
import { cached } from '../cache.ts';
import { readNetworkSettings } from '../network-settings.ts';
import { downloadFailed, runClient } from './client.ts';
import type { Fetching } from './fetching.ts';
import { unpackTarball } from './tarball.ts';

// Anything looser would let npm read the name as a git address or a folder, and run that one's scripts.
const EXACT_RELEASE = /^(@\w[\w.-]*\/)?\w[\w.-]*@\d+\.\d+\.\d+([-+][\w.+-]+)?$/;

async function download(release: string, { scratch, signal }: Fetching): Promise<string> {
  const folder = await mkdtemp(join(scratch, 'download-'));
  const args = ['pack', '--ignore-scripts', '--loglevel=error', '--', release];
  const { ok, stderr } = await runClient('npm', args, { cwd: folder, signal });
  if (!ok && /\b(E404|ETARGET)\b/.test(stderr)) throw new InputError(`The npm registry has no ${release}.`);
  if (!ok) throw downloadFailed('npm', release, stderr);
  return join(folder, (await readdir(folder))[0] as string);
}

/** Fetches a published release with the user's own npm, which knows their registry. No script of it runs. */
export function fetchFromNpm(name: string, version: string, fetching: Fetching): Promise<string> {
  const release = `${name}@${version}`;
  if (!EXACT_RELEASE.test(release)) {
    throw new InputError(`${release} is not an exact npm release. Write it like pkg:npm/name@1.2.3.`);
  }
  const { npm, variables } = readNetworkSettings();
  const registries = [...npm, ...variables].filter(([key]) => /registry$/i.test(key));
  return cached(fetching, 'npm', [release, registries], async () => {
    const archive = await download(release, fetching);
    await unpackTarball(release, archive, `${archive}.files`);
    return `${archive}.files`;
  });
}

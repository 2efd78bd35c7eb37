import { existsSync } from 'node:fs';
import { mkdtemp, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../verdict/input-error.ts';
import { cached } from '../cache.ts';
import { readNetworkSettings, registries } from '../network-settings.ts';
import { takeSnapshot } from '../snapshot.ts';
import { downloadFailed, listVersions, runClient } from './client.ts';
import type { Fetching } from './fetching.ts';

// Anything looser would let Go read it as a pattern of modules, or as a query such as `v1.2` or a branch.
const EXACT_RELEASE = /^(?!.*\.\.)\w[\w.~/-]*@v\d+\.\d+\.\d+(-[a-z\d.-]+)?(\+incompatible)?$/i;
const NOT_PUBLISHED = /: (404 Not Found|410 Gone)|invalid version|unknown revision|malformed module path/;
// The user's workspace and vendoring have no say in a download.
const ALONE = { GO111MODULE: 'on', GOWORK: 'off', GOFLAGS: '-mod=mod' };

interface Download {
  Dir?: string;
  GoMod?: string;
  Error?: string;
}

/** Where Go's module cache has the files and the `go.mod`. */
async function download(name: string, version: string, cwd: string, signal?: AbortSignal) {
  const release = `${name}@${version}`;
  const go = (...args: string[]) => runClient('go', args, { cwd, signal, env: ALONE });
  // Without a module of its own, Go would use one from a folder above, and write to its go.sum.
  await writeFile(join(cwd, 'go.mod'), 'module patchassay-download\n');
  const { stdout, stderr } = await go('mod', 'download', '-json', release);
  const { Dir, GoMod, Error: cause = stderr } = JSON.parse(stdout || '{}') as Download;
  if (Dir && GoMod) return { files: Dir, goMod: GoMod };
  // A checksum database that fails says 404 too.
  if (!NOT_PUBLISHED.test(cause) || cause.includes('verifying ')) throw downloadFailed('Go', release, cause);
  const [, ...versions] = (await go('list', '-m', '-versions', '-retracted', name)).stdout.trim().split(' ');
  throw new InputError(`The Go module proxy has no ${release}.${listVersions(versions)}`);
}

/** Fetches a module with the user's own Go, which checks its sum as they have it set up. Nothing is built. */
export function fetchFromGo(name: string, version: string, fetching: Fetching): Promise<string> {
  const release = `${name}@${version}`;
  if (!EXACT_RELEASE.test(release)) {
    throw new InputError(
      `${release} is not an exact version of a Go module. Write it like pkg:golang/example.com/name@v1.2.3.`,
    );
  }
  const proxies = registries(readNetworkSettings()).filter((entry) => entry.startsWith('GOPROXY '));
  return cached(fetching, 'go', [release, proxies], async () => {
    const folder = await mkdtemp(join(fetching.scratch, 'download-'));
    const { files, goMod } = await download(name, version, folder, fetching.signal);
    const { folder: tree } = await takeSnapshot(files, join(folder, 'files'), () => false, fetching.signal);
    // Code from before modules has none, and builds only with the one that Go makes up for it.
    if (!existsSync(join(tree, 'go.mod'))) await writeFile(join(tree, 'go.mod'), await readFile(goMod));
    return tree;
  });
}

import { mkdir, mkdtemp } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Registry } from '../../languages/common/registry.ts';
import type { ReleaseRequest, Releases } from '../../languages/common/releases.ts';
import { InputError } from '../../verdict/input-error.ts';
import { cached, type Fetching } from '../cache.ts';
import { MAX_TREE_BYTES, MAX_TREE_FILES, takeSnapshot } from '../snapshot.ts';
import { downloadFailed, runClient } from './client.ts';

/** Unpacks what is under a tarball's top folder. */
async function unpackTarball(release: string, archive: string, folder: string): Promise<string> {
  const { extract } = await import('tar');
  let [files, bytes] = [0, 0];
  const fits = (): boolean => files <= MAX_TREE_FILES && bytes <= MAX_TREE_BYTES;
  await mkdir(folder);
  await extract({
    file: archive,
    cwd: folder,
    strip: 1,
    preserveOwner: false,
    // npm and Cargo publish plain files only.
    filter(_path, entry) {
      if (!('type' in entry) || !entry.type.endsWith('File')) return false;
      entry.mode = (entry.mode ?? 0) & 0o100 ? 0o755 : 0o644;
      files++;
      bytes += entry.size;
      return fits();
    },
  });
  if (!fits()) throw new InputError(`${release} is too large: a tree may hold 500,000 files and 4 GiB.`);
  return folder;
}

/** The folder of a release from a language's registry. */
export async function fetchRelease(
  { type, exact, cacheKey, download }: Releases,
  readSettings: Registry['readSettings'],
  name: string,
  version: string,
  fetching: Fetching,
): Promise<string> {
  const { scratch, signal } = fetching;
  const release = `${name}@${version}`;
  if (!exact.pattern.test(release))
    throw new InputError(
      `${release} is not ${exact.description}. Write it like pkg:${type}/${exact.example}.`,
    );
  const folder = await mkdtemp(join(scratch, 'download-'));
  const tree = join(folder, 'files');
  const request: ReleaseRequest = {
    name,
    version,
    release,
    folder,
    limits: { files: MAX_TREE_FILES, bytes: MAX_TREE_BYTES },
    run: (program, args, options) => runClient(program, args, { cwd: folder, signal, ...options }),
    failure: downloadFailed,
    unpackTarball: (archive) => unpackTarball(release, archive, tree),
    copyTree: async (from, skipped) =>
      (await takeSnapshot(from, tree, (path) => !!skipped?.test(path), signal)).folder,
  };
  const settings = readSettings?.(process.env, process.env.HOME || homedir()) ?? { variables: [], saved: [] };
  return cached(fetching, type, await cacheKey(request, settings), () => download(request));
}

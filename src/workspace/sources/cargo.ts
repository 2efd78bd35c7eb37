import { existsSync } from 'node:fs';
import { mkdtemp, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { stringify } from 'smol-toml';
import { InputError } from '../../verdict/input-error.ts';
import { cached } from '../cache.ts';
import { readNetworkSettings } from '../network-settings.ts';
import { takeSnapshot } from '../snapshot.ts';
import { downloadFailed, listVersions, runClient } from './client.ts';
import type { Fetching } from './fetching.ts';
import { unpackTarball } from './tarball.ts';

const EXACT_RELEASE = /^[a-z_][\w-]*@\d+\.\d+\.\d+(-[a-z\d.-]+)?(\+[a-z\d.-]+)?$/i;
// Cargo's name for crates.io in a lockfile, whichever mirror serves it.
const CRATES_IO = 'registry+https://github.com/rust-lang/crates.io-index';
const ASKER = { name: 'patchassay-download', version: '0.0.0' };

interface Metadata {
  packages: { name: string; version: string; source: string | null; manifest_path: string }[];
}

/** A project that needs just this crate. Cargo takes a yanked version only if a lockfile holds it already. */
async function writeAsker(name: string, version: string, folder: string): Promise<void> {
  const dependencies = { [name]: { version: `=${version}`, 'default-features': false } };
  const manifest = { package: ASKER, lib: { path: 'lib.rs' }, workspace: {}, dependencies };
  const locked = [
    { ...ASKER, dependencies: [name] },
    { name, version, source: CRATES_IO },
  ];
  await writeFile(join(folder, 'Cargo.toml'), stringify(manifest));
  await writeFile(join(folder, 'Cargo.lock'), stringify({ version: 3, package: locked }));
}

function explainFailure(name: string, version: string, stderr: string): Error {
  const release = `${name}@${version}`;
  const isAboutThisCrate = stderr.includes(`\nrequired by package \`${ASKER.name} `);
  if (!isAboutThisCrate || !/no matching package|failed to select a version/.test(stderr))
    return downloadFailed('Cargo', release, stderr);
  const others = /didn't match: (.+)/.exec(stderr)?.[1]?.match(/\d[^,]*/g) ?? [];
  return new InputError(`The Cargo registry has no ${release}.${listVersions(others.reverse())}`);
}

/** The folder in which Cargo keeps the crate. */
async function download(name: string, version: string, cwd: string, signal?: AbortSignal): Promise<string> {
  await writeAsker(name, version, cwd);
  const args = ['metadata', '--format-version=1', '--color=never'];
  const { ok, stdout, stderr } = await runClient('cargo', args, { cwd, signal });
  if (!ok) throw explainFailure(name, version, stderr);
  const found = (JSON.parse(stdout) as Metadata).packages.find(
    (crate) => crate.name === name && crate.version === version && crate.source === CRATES_IO,
  );
  if (found) return dirname(found.manifest_path);
  const cause = 'Cargo chose another crate. Look for a [patch] in its settings, or a +suffix on the version.';
  throw downloadFailed('Cargo', `${name}@${version}`, cause);
}

/** Fetches a published crate, yanked or not, with the user's own Cargo. Nothing is built. */
export function fetchFromCargo(name: string, version: string, fetching: Fetching): Promise<string> {
  const release = `${name}@${version}`;
  if (!EXACT_RELEASE.test(release))
    throw new InputError(
      `${release} is not an exact release of a crate. Write it like pkg:cargo/name@1.2.3.`,
    );
  const { cargo, variables } = readNetworkSettings();
  const registries = [...cargo, ...variables.filter(([key]) => /^CARGO_.+_INDEX$/.test(key))];
  return cached(fetching, 'cargo', [release, registries], async () => {
    const folder = await mkdtemp(join(fetching.scratch, 'download-'));
    const kept = await download(name, version, folder, fetching.signal);
    const files = join(folder, 'files');
    // People edit Cargo's unpacked copy to try a fix, so the archive comes first. A vendored crate has none.
    const archive = join(kept, '../../../cache', basename(dirname(kept)), `${basename(kept)}.crate`);
    if (existsSync(archive)) await unpackTarball(release, archive, files);
    else
      await takeSnapshot(kept, files, (path) => /^\.cargo-(ok|checksum\.json)$/.test(path), fetching.signal);
    return files;
  });
}

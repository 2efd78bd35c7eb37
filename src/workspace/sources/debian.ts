import { cp, mkdtemp, readFile, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { isWithin, removeFolder } from '../../sandbox/folders.ts';
import { InputError } from '../../verdict/input-error.ts';
import { cached } from '../cache.ts';
import { Unavailable } from '../unavailable.ts';
import { downloadWithApt, readSourceLists } from './apt.ts';
import { runClient } from './client.ts';
import type { Fetching } from './fetching.ts';
import { cutSeries, readSeries } from './series.ts';

const EXACT_RELEASE = /^debian\/[a-z\d][a-z\d+.-]+@\d[A-Za-z\d.+:~-]*$/;
// As dpkg-source calls it: unified diffs only, no fuzz, and no questions.
const PATCH_FLAGS = [
  '--unified',
  '--strip=1',
  '--fuzz=0',
  '--batch',
  '--forward',
  '--remove-empty-files',
  '--get=0',
];

async function unpack(release: string, description: string, { scratch, signal }: Fetching): Promise<string> {
  const tree = `${description}.files`;
  // apt has checked the files. dpkg-source would want the uploader's own key.
  const args = ['--no-check', '--no-copy', '--skip-patches', '--extract', description, tree];
  const { ok, stderr } = await runClient('dpkg-source', args, { cwd: scratch, signal });
  if (ok) return tree;
  const summary = `dpkg-source, of the package dpkg-dev, could not unpack ${release}.`;
  throw new Unavailable('source-unavailable', 'infrastructure', summary, stderr);
}

/** A file of `debian/patches`, unless it is missing or leads out of the tree. */
async function findPatchFile(tree: string, name: string): Promise<string | undefined> {
  const file = await realpath(join(tree, 'debian/patches', name)).catch(() => undefined);
  return file && isWithin(await realpath(tree), file) ? file : undefined;
}

async function applySeries(
  release: string,
  unpatched: string,
  patches: string[],
  { scratch, signal }: Fetching,
) {
  const tree = join(await mkdtemp(join(scratch, 'patched-')), 'files');
  await cp(unpatched, tree, { recursive: true, verbatimSymlinks: true });
  for (const name of patches) {
    const file = await findPatchFile(unpatched, name);
    if (!file) throw new InputError(`${release} lacks \`${name}\`, which its series names.`);
    const args = [...PATCH_FLAGS, '--no-backup-if-mismatch', `--input=${file}`];
    const { ok, stdout } = await runClient('patch', args, { cwd: tree, signal });
    if (!ok) throw new InputError(`\`${name}\` of ${release} does not apply.\n${stdout}`.trim());
  }
  // The later patches would give the fix away, and so would the changelog and the package's own tests.
  for (const name of ['debian', '.pc']) await removeFolder(join(tree, name));
  return tree;
}

/** Fetches a source package, as it stands with the start of its series of patches. No code of it runs. */
export async function fetchFromDebian(
  path: string,
  version: string,
  fetching: Fetching,
  qualifiers: URLSearchParams,
): Promise<string> {
  if (!EXACT_RELEASE.test(`${path}@${version}`)) {
    throw new InputError(
      `${path}@${version} is not an exact Debian source package. Write it like pkg:deb/debian/name@1.2.3-1.`,
    );
  }
  const name = path.slice('debian/'.length);
  const release = `${name}@${version}`;
  if (qualifiers.size > 1)
    throw new InputError(`${release}: give one \`before\` or one \`through\`, not more.`);

  const lists = await readSourceLists(release, fetching);
  const unpatched = await cached(fetching, 'debian', [release, lists], async () =>
    unpack(release, await downloadWithApt(name, version, lists, fetching), fetching),
  );
  const file =
    (await findPatchFile(unpatched, 'debian.series')) ?? (await findPatchFile(unpatched, 'series'));
  const patches = cutSeries(release, readSeries(file ? await readFile(file, 'utf8') : ''), qualifiers);
  return cached(fetching, 'debian', [release, lists, patches], () =>
    applySeries(release, unpatched, patches, fetching),
  );
}

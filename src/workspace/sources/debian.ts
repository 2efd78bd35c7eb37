import { existsSync } from 'node:fs';
import { cp, mkdtemp, readFile, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { once } from 'es-toolkit/function';
import { isWithin, removeFolder } from '../../sandbox/folders.ts';
import { InputError } from '../../verdict/input-error.ts';
import { cached, entryOf, type Fetching } from '../cache.ts';
import { takeSnapshot } from '../snapshot.ts';
import { Unavailable } from '../unavailable.ts';
import { askApt, readSourceLists } from './apt.ts';
import { runClient } from './client.ts';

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

/** The patches that Debian lays over a release, as dpkg-source reads them: a name a line, with options and comments passed over. */
export const readSeries = (text: string): string[] =>
  text.split('\n').flatMap((line) => /^\s*([^\s#]\S*)/.exec(line)?.[1] ?? []);

/** The start of a series, up to a patch that `before` or `through` names. With neither, all of it. */
function cutSeries(release: string, series: string[], qualifiers: URLSearchParams): string[] {
  const [bound] = qualifiers;
  if (!bound) return series;
  const [side, patch] = bound;
  const at = series.indexOf(patch);
  if (at >= 0) return series.slice(0, side === 'before' ? at : at + 1);
  const known =
    series.length > 0 ? `Its series is:\n  ${series.join('\n  ')}` : 'It has no series of patches.';
  throw new InputError(`${release} has no patch \`${patch}\`. ${known}`);
}

/** A file of `debian/patches`, unless it is missing or leads out of the tree. */
async function findPatchFile(tree: string, name: string): Promise<string | undefined> {
  const file = await realpath(join(tree, 'debian/patches', name)).catch(() => undefined);
  return file && isWithin(await realpath(tree), file) ? file : undefined;
}

async function seriesOf(release: string, unpatched: string, cut: URLSearchParams): Promise<string[]> {
  const file =
    (await findPatchFile(unpatched, 'debian.series')) ?? (await findPatchFile(unpatched, 'series'));
  return cutSeries(release, readSeries(file ? await readFile(file, 'utf8') : ''), cut);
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

/** A version without Debian's epoch and revision: `1:2.6.2-6+deb12u1` is `2.6.2`. */
const upstreamOf = (version: string): string => version.replace(/^\d+:|-[^-]*$/g, '');

async function hashOfTree(tree: string, { scratch, signal }: Fetching): Promise<string> {
  const copy = await mkdtemp(join(scratch, 'hashed-'));
  const { sha256 } = await takeSnapshot(tree, copy, () => false, signal);
  await removeFolder(copy);
  return sha256;
}

/** Of an upstream version's Debian revisions, the tree that has this hash. */
async function findPinned(
  release: string,
  sha256: string | null,
  versions: string[],
  treeOf: (version: string) => Promise<string>,
  fetching: Fetching,
): Promise<string> {
  const others: string[] = [];
  let refusal: unknown;
  for (const version of versions) {
    try {
      const tree = await treeOf(version);
      const found = await hashOfTree(tree, fetching);
      if (found === sha256) return tree;
      others.push(`\n  ${version} gives sha256=${found}`);
    } catch (error) {
      // An earlier revision may not have the patch yet.
      if (!(error instanceof InputError)) throw error;
      refusal ??= error;
    }
  }
  if (others.length === 0) throw refusal;
  const problem = sha256
    ? `No revision of ${release} gives the tree that \`sha256\` pins.`
    : `${release} is an upstream version, so pin its tree with the qualifier \`sha256\`.`;
  throw new InputError(problem + others.join(''));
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
  const [sha256 = null, ...morePins] = qualifiers.getAll('sha256').map((hash) => hash.toLowerCase());
  const cut = new URLSearchParams([...qualifiers].filter(([key]) => key !== 'sha256'));
  if (cut.size > 1) throw new InputError(`${release}: give one \`before\` or one \`through\`, not more.`);
  if (morePins.length > 0 || (sha256 !== null && !/^[\da-f]{64}$/.test(sha256)))
    throw new InputError(`${release}: give one \`sha256\`, of 64 hexadecimal digits.`);

  const lists = await readSourceLists(release, fetching);
  return cached(fetching, 'debian', [release, lists, [...cut], sha256], async () => {
    const apt = once(() => askApt(name, release, lists, fetching));
    const treeOf = async (exact: string): Promise<string> => {
      const revision = `${name}@${exact}`;
      const unpatched = await cached(fetching, 'debian', [revision, lists], async () =>
        unpack(revision, await (await apt()).download(exact), fetching),
      );
      return applySeries(revision, unpatched, await seriesOf(revision, unpatched, cut), fetching);
    };
    // A revision that is in the cache needs no mirror, which may have dropped it since.
    const isAtHand = existsSync(entryOf(fetching.cache, 'debian', [release, lists]));
    const versions = isAtHand
      ? [version]
      : (await apt()).versions((each) => each === version || upstreamOf(each) === version);
    return versions.includes(version) && !sha256
      ? treeOf(version)
      : findPinned(release, sha256, versions, treeOf, fetching);
  });
}

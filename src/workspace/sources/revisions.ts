import { InputError } from '../../verdict/input-error.ts';
import { findCommit, git } from './run-git.ts';
import { submodulesOf } from './submodules.ts';
import { uncommittedPaths } from './uncommitted.ts';

const UNSHALLOW =
  'The clone is shallow: run `git fetch --unshallow`, or in GitHub Actions check out with `fetch-depth: 0`.';
const FETCH_SUBMODULES = '`git submodule update --init --recursive`';

const isShallow = async (repository: string): Promise<boolean> =>
  (await git(repository, ['rev-parse', '--is-shallow-repository'])) === 'true';

export async function missingRevision(repository: string, rev: string): Promise<InputError> {
  const branch = rev.replace(/^origin\//, '');
  const isBranch = /^\w[\w./-]*$/.test(branch) && !/^([\da-f]{7,}|HEAD)$/.test(branch);
  const cures = [
    (await findCommit(repository, `origin/${rev}`))
      ? `Did you mean \`origin/${rev}\`?`
      : isBranch &&
        `If it is a branch of the remote, run \`git fetch origin ${branch}:refs/remotes/origin/${branch}\`.`,
    (await isShallow(repository)) && UNSHALLOW,
  ];
  return new InputError([`${repository} has no revision \`${rev}\`.`, ...cures].filter(Boolean).join(' '));
}

export async function commitOf(repository: string, rev: string): Promise<string> {
  const commit = await findCommit(repository, rev);
  if (!commit) throw await missingRevision(repository, rev);
  return commit;
}

/** A change in a local repository. */
export interface Change {
  /** The commit that it starts from. */
  base: string;
  head: string;
  paths: string[];
  /** What a verdict on it leaves untested. */
  caveats: string[];
}

/** Says which submodules stay empty. One that the change moves must be at hand on both sides. */
export async function emptySubmodules(
  repository: string,
  commits: string[],
  changed: string[] = [],
): Promise<string[]> {
  const all = (await Promise.all(commits.map((commit) => submodulesOf(repository, commit)))).flat();
  const lacking = all.filter(({ isAtHand }) => !isAtHand);
  const moved = lacking.find(({ path }) => changed.includes(path));
  if (moved) {
    throw new InputError(
      `The patch changes the submodule ${moved.path}, whose commit ${moved.commit.slice(0, 12)} is not here. Run ${FETCH_SUBMODULES}, then \`git fetch\` in that folder.`,
    );
  }
  return [...new Set(lacking.map(({ path }) => path))].map(
    (path) => `The submodule ${path} is not checked out, and was left empty. Run ${FETCH_SUBMODULES}.`,
  );
}

/** The change that `head`, or else the working tree, would bring to `base`. */
export async function findChange(
  repository: string,
  base: string,
  head: string | undefined,
): Promise<Change> {
  const tip = head ?? 'HEAD';
  const [named, headCommit] = [await commitOf(repository, base), await commitOf(repository, tip)];
  const fork = await git(repository, ['merge-base', named, headCommit]).catch(() => undefined);
  // Taken whole, the two trees could differ by all that the base has gained since.
  if (!fork && (await isShallow(repository)))
    throw new InputError(`Cannot tell where \`${tip}\` left \`${base}\`. ${UNSHALLOW}`);

  // Going back to an older revision is a change like any other, if it is asked for by name.
  const isBehind = fork !== undefined && fork !== named && (fork !== headCommit || head === undefined);
  const start = isBehind ? fork : named;
  const committed = await git(repository, ['diff-tree', '-r', '--name-only', '-z', start, headCommit]);
  const paths = [
    ...committed.split('\0').filter(Boolean),
    ...(head === undefined ? await uncommittedPaths(repository) : []),
  ];
  const caveats = await emptySubmodules(repository, [start, headCommit], paths);
  if (isBehind) {
    const ahead = await git(repository, ['rev-list', '--count', `${start}..${named}`]);
    caveats.unshift(
      `\`${tip}\` is behind \`${base}\` by ${ahead} commit${ahead === '1' ? '' : 's'}, so the base is ${start.slice(0, 12)}, where they part. To verify the two together, merge or rebase first.`,
    );
  }
  return { base: start, head: headCommit, paths, caveats };
}

import { existsSync, realpathSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import type { Case, Source } from '../../case/case.ts';
import { loadCase, parseCase } from '../../case/load.ts';
import { POLICY_FILES, type Policy, parsePolicy } from '../../case/policy.ts';
import { readCaseFile } from '../../case/read-file.ts';
import { isWithin } from '../../sandbox/folders.ts';
import { MIB, readTextFile } from '../../store/json-file.ts';
import { checkoutAround } from '../../store/store.ts';
import { InputError } from '../../verdict/input-error.ts';
import type { Fetching } from '../../workspace/sources/fetching.ts';
import { fetchFromGit } from '../../workspace/sources/git.ts';
import { findCommit, git, listTree } from '../../workspace/sources/run-git.ts';
import { atRevision, type Origin } from '../../workspace/sources/source.ts';
import { submodulesOf } from '../../workspace/sources/submodules.ts';
import type { VerifyOptions } from '../options.ts';
import { refusePlantedStore } from './planted-store.ts';

/** What a patch is judged by. */
export interface Terms {
  case?: Case;
  policy?: Policy;
  /** The paths of the repository that they were read from at the base, and where a patch's edits are passed over. */
  guarded: string[];
  caveats: string[];
}

async function policyIn(root: string | undefined): Promise<Policy | undefined> {
  const file = root && POLICY_FILES.map((name) => join(root, name)).find((each) => existsSync(each));
  return file ? parsePolicy(await readTextFile(file, MIB), file) : undefined;
}

async function fromCheckout(options: VerifyOptions, root: string | undefined): Promise<Terms> {
  const policy = options.policy === false ? undefined : await policyIn(root);
  const file = options.case ?? (root && policy?.case && join(root, policy.case));
  return { policy, case: file === undefined ? undefined : await loadCase(file), guarded: [], caveats: [] };
}

/** Takes a source in the copy back to the repository, but not through the checkout, where a patch may have put a link. */
async function sourceAt(root: string, commit: string, copy: string, source: Source): Promise<Origin> {
  const back = (each: string): string => (isWithin(copy, each) ? join(root, relative(copy, each)) : each);
  if (source.kind === 'git' && source.repository.startsWith('/'))
    return { ...source, repository: back(source.repository) };
  if (source.kind !== 'folder' || !isWithin(copy, source.path)) return source;
  const subfolder = relative(realpathSync(copy), realpathSync(source.path));
  // Any other is in a submodule, or behind a link of the base's own.
  const type = await git(root, ['cat-file', '-t', `${commit}:${subfolder}`]).catch(() => undefined);
  return type === 'tree'
    ? { kind: 'git', repository: root, rev: commit, subfolder }
    : { ...source, path: back(source.path) };
}

/** A case in a submodule must come from the commit that the base names, as the patch may have moved it. */
async function submoduleHas(root: string, commit: string, path: string, base: string): Promise<boolean> {
  const holder = (await submodulesOf(root, commit)).find((each) => isWithin(each.path, path));
  if (!holder) return false;
  if (holder.isAtHand)
    return hasCase(join(root, holder.path), holder.commit, relative(holder.path, path), base);
  throw new InputError(
    `The case is in the submodule ${holder.path}, whose commit in \`${base}\` is not here. Run \`git submodule update --init\`, then \`git fetch\` in that folder.`,
  );
}

/** Whether a commit has the case's file, by any name, or a link on the way to it. */
async function hasCase(root: string, commit: string, path: string, name: string): Promise<boolean> {
  const file = `${join(path, 'case.yaml')}/`;
  const entries = await listTree(root, commit);
  return (
    entries.some((each) => each.type === 'blob' && file.startsWith(`${each.path}/`)) ||
    submoduleHas(root, commit, path, name)
  );
}

/** Whether the case in a copy is about another checkout, which it names by a path that only works from its real place. */
async function isAboutAnother(root: string, copy: string, path: string): Promise<boolean> {
  const { file, text } = await readCaseFile(join(copy, path));
  const { source } = parseCase(text, join(root, relative(copy, file)));
  const named = source.kind === 'folder' ? source.path : source.kind === 'git' ? source.repository : '';
  const isInCopy = isWithin(root, named) && existsSync(join(copy, relative(root, named)));
  return named.startsWith('/') && !isInCopy && existsSync(named) && checkoutAround(named) !== root;
}

/** Loads a case from a copy of the revision. Its source is still the repository. */
async function caseAt(root: string, commit: string, path: string, base: string, fetching: Fetching) {
  const { folder: copy } = await fetchFromGit({ repository: root, rev: commit }, fetching);
  try {
    const loaded = await loadCase(join(copy, path));
    const source = await sourceAt(root, commit, copy, loaded.source);
    return { ...loaded, source, copied: { from: root, to: copy } };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    if (await isAboutAnother(root, copy, path).catch(() => false)) return 'elsewhere';
    throw new InputError(error.message.replaceAll(`${copy}/`, `${base}:`));
  }
}

function partsOf({ file, folder, copied }: Case): string[] {
  const copy = copied?.to ?? '';
  return [file, ...['checks', 'inputs', 'hidden'].map((name) => join(folder, name))]
    .filter((path) => existsSync(path))
    .flatMap((path) => [relative(copy, path), relative(realpathSync(copy), realpathSync(path))])
    .filter((path) => !path.startsWith('../'));
}

async function differsInCheckout(root: string, commit: string, paths: string[]): Promise<boolean> {
  if (paths.length === 0) return false;
  const list = (...args: string[]): Promise<string> =>
    git(root, ['--literal-pathspecs', ...args, '--', ...paths]).catch(() => '');
  return (await list('diff-tree', '-r', commit, 'HEAD')) + (await list('status', '--porcelain')) !== '';
}

/** `given` is the case's absolute path, if one was named. */
async function fromBase(
  options: VerifyOptions,
  root: string | undefined,
  given: string | undefined,
  fetching: Fetching,
): Promise<Terms> {
  const { base = '', head, patches = [] } = options;
  const commit = root && (await findCommit(root, base));
  if (!root || !commit) return fromCheckout(options, root);
  const listed = async (rev: string, paths: string[]): Promise<string[]> =>
    (await git(root, ['ls-tree', '--name-only', '-z', rev, '--', ...paths])).split('\0').filter(Boolean);
  const [name] = options.policy === false ? [] : await listed(commit, POLICY_FILES);
  const policy =
    name === undefined
      ? undefined
      : parsePolicy(await git(root, ['cat-file', 'blob', `${commit}:${name}`]), `${base}:${name}`);
  const named = given ?? (policy?.case && join(root, policy.case));
  const path = named && isWithin(root, named) ? relative(root, named) || '.' : undefined;
  const has = async (rev: string): Promise<boolean> => {
    const tip = await findCommit(root, rev);
    return tip !== undefined && path !== undefined && hasCase(root, tip, path, rev);
  };

  const atBase = path && (await has(base)) ? await caseAt(root, commit, path, base, fetching) : undefined;
  if (atBase === 'elsewhere') return fromCheckout(options, root);
  const isThePatchs = !atBase && (await has(head ?? 'HEAD'));
  if (policy && !atBase && (isThePatchs || (path && !given)))
    throw new InputError(
      `\`${base}\` has a policy, and no case at ${path}. Merge the case first, or read it and pass --trust-case.`,
    );
  const guarded = [...(name ? [name] : []), ...(atBase ? partsOf(atBase) : [])];
  // Where the patch comes from the repository, its edits to them are leads.
  const hasOnlyFiles = head === undefined && patches.length > 0;
  const watched = [...guarded, ...(options.policy === false ? [] : POLICY_FILES)];
  const isPassedOver = hasOnlyFiles && (await differsInCheckout(root, commit, watched));
  return {
    policy,
    case: atBase ?? (options.case === undefined ? undefined : await loadCase(options.case)),
    guarded,
    caveats: [
      isThePatchs && `The case is not in \`${base}\`, so the patch's author may have written it.`,
      isPassedOver &&
        `The checkout has another case or policy than \`${base}\`, and it was not used. To use it, pass --trust-case.`,
    ].filter((caveat) => caveat !== false),
  };
}

/** Reads the case and the policy. With a base they come from there, since the checkout may be the patch's. */
export async function readTerms(options: VerifyOptions, fetching: Fetching): Promise<Terms> {
  const { base, repository = '.', trustCase } = options;
  await refusePlantedStore(options);
  // A link that the patch put on the way to the case is not followed.
  const given = options.case === undefined ? undefined : resolve(options.case);
  const here = checkoutAround(resolve(repository));
  const root = given === undefined || (here && isWithin(here, given)) ? here : checkoutAround(given);
  if (base === undefined || trustCase) return fromCheckout(options, root);

  const terms = await fromBase(options, root, given, fetching);
  const origin = terms.case && (await atRevision(terms.case.source, base, repository).catch(() => undefined));
  const patched = origin?.repository;
  if (!patched) return terms;
  // A case may be kept in another repository than the one that is patched.
  const theirs =
    patched.startsWith('/') && existsSync(patched) ? checkoutAround(realpathSync(patched)) : undefined;
  if (theirs === (root && realpathSync(root))) return terms;
  return theirs ? fromBase(options, theirs, given, fetching) : fromCheckout(options, root);
}

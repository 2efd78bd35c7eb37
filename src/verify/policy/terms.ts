import { existsSync, realpathSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import type { Case, Source } from '../../case/case.ts';
import { loadCase } from '../../case/load.ts';
import { POLICY_FILES, type Policy, parsePolicy } from '../../case/policy.ts';
import { isWithin } from '../../sandbox/folders.ts';
import { MIB, readTextFile } from '../../store/json-file.ts';
import { checkoutAround } from '../../store/store.ts';
import { InputError } from '../../verdict/input-error.ts';
import type { Lead } from '../../verdict/verdict.ts';
import type { Fetching } from '../../workspace/sources/fetching.ts';
import { fetchFromGit } from '../../workspace/sources/git.ts';
import { findCommit, git, listTree } from '../../workspace/sources/run-git.ts';
import { atRevision, type Origin } from '../../workspace/sources/source.ts';
import type { VerifyOptions } from '../options.ts';
import { refusePlantedStore } from './planted-store.ts';

/** What a patch is judged by. */
export interface Terms {
  case?: Case;
  policy?: Policy;
  /** The edits to them that the patch has, and that were passed over. */
  leads: Lead[];
  caveats: string[];
}

async function policyIn(root: string | undefined): Promise<Policy | undefined> {
  const file = root && POLICY_FILES.map((name) => join(root, name)).find((each) => existsSync(each));
  return file ? parsePolicy(await readTextFile(file, MIB), file) : undefined;
}

async function fromCheckout(options: VerifyOptions, root: string | undefined): Promise<Terms> {
  const policy = options.policy === false ? undefined : await policyIn(root);
  const file = options.case ?? (root && policy?.case && join(root, policy.case));
  return { policy, case: file === undefined ? undefined : await loadCase(file), leads: [], caveats: [] };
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

/** Loads a case from a copy of the revision. Its source is still the repository. */
async function caseAt(root: string, commit: string, path: string, base: string, fetching: Fetching) {
  const { folder: copy } = await fetchFromGit({ repository: root, rev: commit }, fetching);
  const loaded = await loadCase(join(copy, path)).catch((error: unknown) => {
    throw error instanceof InputError
      ? new InputError(error.message.replaceAll(`${copy}/`, `${base}:`))
      : error;
  });
  const source = await sourceAt(root, commit, copy, loaded.source);
  return { ...loaded, source, copied: { from: root, to: copy } };
}

/** The files of the policy and the case that the patch edits. */
async function editsTo(root: string, commit: string, head: string | undefined, paths: string[]) {
  const tip = await findCommit(root, head ?? 'HEAD');
  const fork = tip && (await git(root, ['merge-base', commit, tip]).catch(() => undefined));
  if (!fork) return [];
  const only = ['--', ...paths.map((path) => `:(literal)${path}`)];
  const changed = await git(root, [
    'diff',
    '--name-only',
    '--no-renames',
    '-z',
    fork,
    ...(head ? [tip] : []),
    ...only,
  ]);
  return changed.split('\0').filter(Boolean);
}

function partsOf({ file, folder, copied }: Case): string[] {
  const copy = copied?.to ?? '';
  return [file, ...['checks', 'inputs', 'hidden'].map((name) => join(folder, name))]
    .filter((path) => existsSync(path))
    .flatMap((path) => [relative(copy, path), relative(realpathSync(copy), realpathSync(path))])
    .filter((path) => !path.startsWith('../'));
}

/** `given` is the case's absolute path, if one was named. */
async function fromBase(
  options: VerifyOptions,
  root: string | undefined,
  given: string | undefined,
  fetching: Fetching,
): Promise<Terms> {
  const { base = '', head } = options;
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
  const has = async (rev: string | undefined): Promise<boolean> => {
    if (!rev || !path) return false;
    // The case's file, by any name, or a link on the way to it.
    const file = `${join(path, 'case.yaml')}/`;
    return (await listTree(root, rev)).some(
      (each) => each.type === 'blob' && file.startsWith(`${each.path}/`),
    );
  };

  const atBase = path && (await has(commit)) ? await caseAt(root, commit, path, base, fetching) : undefined;
  const isThePatchs = !atBase && (await has(await findCommit(root, head ?? 'HEAD')));
  if (policy && !atBase && (isThePatchs || (path && !given)))
    throw new InputError(
      `\`${base}\` has a policy, and no case at ${path}. Merge the case first, or read it and pass --trust-case.`,
    );
  const guarded = [...(name ? [name] : []), ...(atBase ? partsOf(atBase) : [])];
  const edited = guarded.length > 0 ? await editsTo(root, commit, head, guarded) : [];
  return {
    policy,
    case: atBase ?? (options.case === undefined ? undefined : await loadCase(options.case)),
    leads: edited.map((file) => ({
      kind: 'case-edited',
      summary: `The patch edits ${file}. The version in \`${base}\` was used, as it is unless you pass --trust-case.`,
      file,
      ...(/(^|\/)hidden\//.test(file) && { hidden: true }),
    })),
    caveats: isThePatchs
      ? [`The case is not in \`${base}\`, so the patch's author may have written it.`]
      : [],
  };
}

/**
 * Reads the case and the policy. Where the patch comes from the repository, it could have weakened both, so they are
 * read from the base as it is now, and not from where the branch left it.
 */
export async function readTerms(options: VerifyOptions, fetching: Fetching): Promise<Terms> {
  const { base, head, patches = [], repository = '.', trustCase } = options;
  await refusePlantedStore(options);
  // A link that the patch put on the way to the case is not followed.
  const given = options.case === undefined ? undefined : resolve(options.case);
  const here = checkoutAround(resolve(repository));
  const root = given === undefined || (here && isWithin(here, given)) ? here : checkoutAround(given);
  if (base === undefined || trustCase || (head === undefined && patches.length > 0))
    return fromCheckout(options, root);

  const terms = await fromBase(options, root, given, fetching);
  const patched = terms.case && (await atRevision(terms.case.source, base, repository)).repository;
  if (!patched) return terms;
  // A case may be kept in another repository than the one that is patched.
  const theirs =
    patched.startsWith('/') && existsSync(patched) ? checkoutAround(realpathSync(patched)) : undefined;
  if (theirs === (root && realpathSync(root))) return terms;
  return theirs ? fromBase(options, theirs, given, fetching) : fromCheckout(options, root);
}

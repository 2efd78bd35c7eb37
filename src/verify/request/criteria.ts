import { existsSync, realpathSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import type { Case } from '../../case/case.ts';
import { POLICY_FILES, type Policy, parsePolicy } from '../../case/policy.ts';
import { isWithin } from '../../sandbox/folders.ts';
import { loadCase } from '../../search/load-case.ts';
import { MIB, NOT_UTF8, readTextFile } from '../../store/json-file.ts';
import { checkoutAround, locateStore } from '../../store/store.ts';
import { InputError } from '../../verdict/input-error.ts';
import { decodeInput } from '../../verdict/input-text.ts';
import type { Fetching } from '../../workspace/cache.ts';
import { git, readBlob } from '../../workspace/sources/run-git.ts';
import { atRevision } from '../../workspace/sources/source.ts';
import type { VerifyOptions } from '../options.ts';
import { caseAt, hasCase, partsOf } from './committed-case.ts';
import type { NamedCommit, RevisionsIn } from './revisions.ts';

/** What a patch is judged by. */
export interface Criteria {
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

async function policyAt(root: string, commit: NamedCommit): Promise<{ name?: string; policy?: Policy }> {
  const entries = await commit.entries();
  const name = POLICY_FILES.find((each) => entries.some(({ path }) => `${path}/`.startsWith(`${each}/`)));
  if (!name) return {};
  const place = `${commit.name}:${name}`;
  const text = decodeInput(await readBlob(root, `${commit.id}:${name}`), `${place}: ${NOT_UTF8}`);
  return { name, policy: parsePolicy(text, place) };
}

async function fromCheckout(options: VerifyOptions, root: string | undefined): Promise<Criteria> {
  const policy = options.policy === false ? undefined : await policyIn(root);
  const file = options.case ?? (root && policy?.case && join(root, policy.case));
  return { policy, case: file === undefined ? undefined : await loadCase(file), guarded: [], caveats: [] };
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
  revisionsIn: RevisionsIn,
  fetching: Fetching,
): Promise<Criteria> {
  const { base = '', head, patches = [] } = options;
  const { base: commit, head: tip } = root ? await revisionsIn(root) : {};
  if (!root || !commit) return fromCheckout(options, root);
  const { name, policy } = options.policy === false ? {} : await policyAt(root, commit);
  const named = given ?? (policy?.case && join(root, policy.case));
  const path = named && isWithin(root, named) ? relative(root, named) || '.' : undefined;
  const atBase =
    path && (await hasCase(root, commit, path)) ? await caseAt(root, commit, path, fetching) : undefined;
  if (atBase === 'elsewhere') return fromCheckout(options, root);
  const isThePatchs = !atBase && !!path && !!tip && (await hasCase(root, tip, path));
  if (policy && !atBase && (isThePatchs || (path && !given)))
    throw new InputError(
      `\`${base}\` has a policy, and no case at ${path}. Merge the case first, or read it and pass --trust-case.`,
    );
  const guarded = [...(name ? [name] : []), ...(atBase ? partsOf(atBase) : [])];
  // Where the patch comes from the repository, its edits to them are leads.
  const hasOnlyFiles = head === undefined && patches.length > 0;
  const watched = [...guarded, ...(options.policy === false ? [] : POLICY_FILES)];
  const isPassedOver = hasOnlyFiles && (await differsInCheckout(root, commit.id, watched));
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

/**
 * The store is trusted, and is left out of every diff. A branch that commits to it, or links a folder on the way to it,
 * could quiet its own leads or bring runs and decisions of its own, unseen.
 */
async function refusePlantedStore(
  { base, repository = '.', store }: VerifyOptions,
  revisionsIn: RevisionsIn,
): Promise<void> {
  const [root, folder] = [checkoutAround(resolve(repository)), locateStore(store, repository)];
  if (base === undefined || !root || !isWithin(root, folder)) return;
  const { base: commit, checkedOut: tip } = await revisionsIn(root);
  if (!commit || !tip) return;
  const fork = await git(root, ['merge-base', commit.id, tip.id]).catch(() => commit.id);
  const written = await git(root, ['diff-tree', '-r', '--name-only', '--diff-filter=d', '-z', fork, tip.id]);
  const planted = written
    .split('\0')
    .find((path) => path && (isWithin(folder, join(root, path)) || isWithin(join(root, path), folder)));
  if (planted)
    throw new InputError(
      `The branch that is checked out commits ${planted}, where runs are stored. Trust nothing there, and set PATCHASSAY_STORE to a folder outside the checkout.`,
    );
}

/** Reads the case and the policy. With a base they come from there, since the checkout may be the patch's. */
export async function readCriteria(
  options: VerifyOptions,
  revisionsIn: RevisionsIn,
  fetching: Fetching,
): Promise<Criteria> {
  const { base, repository = '.', trustCase } = options;
  await refusePlantedStore(options, revisionsIn);
  // A link that the patch put on the way to the case is not followed.
  const given = options.case === undefined ? undefined : resolve(options.case);
  const here = checkoutAround(resolve(repository));
  const root = given === undefined || (here && isWithin(here, given)) ? here : checkoutAround(given);
  if (base === undefined || trustCase) return fromCheckout(options, root);

  const criteria = await fromBase(options, root, given, revisionsIn, fetching);
  const origin =
    criteria.case && (await atRevision(criteria.case.source, base, repository).catch(() => undefined));
  const patched = origin?.repository;
  if (!patched) return criteria;
  // A case may be kept in another repository than the one that is patched.
  const theirs =
    patched.startsWith('/') && existsSync(patched) ? checkoutAround(realpathSync(patched)) : undefined;
  if (theirs === (root && realpathSync(root))) return criteria;
  return theirs ? fromBase(options, theirs, given, revisionsIn, fetching) : fromCheckout(options, root);
}

import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { Case } from '../case/case.ts';
import type { Policy } from '../case/policy.ts';
import type { Claim } from '../gates/own-tests/weigh.ts';
import type { TreeFiles } from '../languages/common/project.ts';
import { isWithin } from '../sandbox/folders.ts';
import { readInputs } from '../search/sources/from-case.ts';
import { InputError } from '../verdict/input-error.ts';
import type { Lead } from '../verdict/verdict.ts';
import { type Candidate, findCandidate } from '../workspace/patch-input.ts';
import { type Change, findChange } from '../workspace/sources/change.ts';
import type { Fetching } from '../workspace/sources/fetching.ts';
import { commitOf, emptySubmodules } from '../workspace/sources/revisions.ts';
import { atRevision, type Origin } from '../workspace/sources/source.ts';
import { budgetOf, type RunBudget } from './budget.ts';
import { leftOutLeads } from './left-out.ts';
import type { VerifyOptions } from './options.ts';
import { editLeads } from './policy/edits.ts';
import type { Terms } from './policy/terms.ts';
import { checkoutRoot, describeFiles } from './repository/describe.ts';
import { detectedCase, OVERRIDES } from './repository/detected-case.ts';
import { filesAt } from './repository/tree-files.ts';

const ONLY_WITH_NO_CASE = ['reproducer', 'workdir', ...OVERRIDES] as const;

export interface Request {
  case: Case;
  origin: Origin;
  candidates: Candidate[];
  budget: RunBudget;
  /** Set where there is no case file, and so the patch's own tests are its reproducers. */
  claim?: Claim;
  /** The build tool that was found, where there is no case file. */
  tool?: string;
  /** What the choice of revisions leaves untested. */
  caveats: string[];
  policy?: Policy;
  /** On the patch's edits to the case and the policy. */
  leads?: Lead[];
}

/** The tree that patches are laid on. */
export interface Base {
  origin: Origin;
  /** With no case: the files that the commands are worked out from. */
  files?: TreeFiles;
  caveats: string[];
  /** Whoever wrote the patch can write the checkout's git settings. */
  isUntrusted?: boolean;
}

function refuseStrayFlag(options: VerifyOptions): void {
  const stray = ONLY_WITH_NO_CASE.find((name) => options[name] !== undefined);
  if (!stray) return;
  const flag = stray.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`);
  throw new InputError(`--${flag} is for a run with no case file. Say it in the case instead.`);
}

export function refuseMisuse(options: VerifyOptions): void {
  const { base, head, patches = [], mayChange = [], reproducer } = options;
  if (head !== undefined && base === undefined)
    throw new InputError('--head needs --base: the patch is the change between the two.');
  if (base === undefined && options.case === undefined)
    throw new InputError('Name a case, or give --base to verify the change since that git revision.');
  if (base === undefined && patches.length === 0)
    throw new InputError('There is no patch to verify. Give --patch, or --base with --head.');
  if (mayChange.some((entry) => entry.trim() === ''))
    throw new InputError('--may-change needs the name of a test or a file.');
  if (reproducer?.trim() === '') throw new InputError('--reproducer needs the name of a test.');
  if (options.case !== undefined) refuseStrayFlag(options);
  budgetOf(options);
}

export async function readBase({ case: loaded }: Terms, options: VerifyOptions): Promise<Base> {
  const { base, repository = '.' } = options;
  if (loaded) {
    // The policy may have named the case.
    refuseStrayFlag(options);
    const origin = base === undefined ? loaded.source : await atRevision(loaded.source, base, repository);
    return { origin, caveats: [] };
  }
  const root = await checkoutRoot(repository);
  const commit = await commitOf(root, base ?? 'HEAD');
  return {
    origin: { kind: 'git', repository: root, rev: commit },
    files: await filesAt(root, commit),
    caveats: await emptySubmodules(root, [commit]),
  };
}

function asCandidate(
  change: Change,
  origin: Origin & { kind: 'git' },
  { base, head }: VerifyOptions,
): Candidate {
  const { repository, subfolder = '' } = origin;
  const name = `${base}..${head ?? 'working tree'}`;
  const folder = join(change.folder, subfolder);
  if (!existsSync(folder) || !isWithin(change.folder, realpathSync(folder)))
    throw new InputError(`With the change ${name}, there is no folder ${subfolder}.`);
  const commit = { repository, id: change.head, mergedFiles: change.mergedFiles };
  return { name, tree: { kind: 'written', folder }, commit: head === undefined ? undefined : commit };
}

/** The case, which with no case file follows from the base's files and the paths that the patch changes. */
async function readCase(
  terms: Terms,
  { origin, files }: Base,
  options: VerifyOptions & { store: string },
  changed: string[] | undefined,
): Promise<Pick<Request, 'case' | 'tool' | 'claim'>> {
  if (origin.kind !== 'git' || !files) {
    const loaded = terms.case as Case;
    for (const probe of loaded.probes) await readInputs(loaded, probe);
    return { case: loaded };
  }
  const { base = '', repository = '.', workdir, reproducer, store } = options;
  const found = describeFiles(
    { root: origin.repository, commit: origin.rev, files },
    { repository, rev: base, workdir, changed },
  );
  return {
    case: detectedCase(found, options, store),
    tool: found.project?.tool,
    claim: { reproducer, mayNarrow: options.test === undefined },
  };
}

/** Reads and checks all that was asked for, before anything runs. */
export async function readRequest(
  options: VerifyOptions & { store: string },
  terms: Terms,
  base: Base,
  fetching: Fetching,
): Promise<Request> {
  const { base: name = '', head, patches = [], mayChange = [] } = options;
  const candidates: Candidate[] = [];
  for (const patch of patches) candidates.push(await findCandidate(patch));
  let { origin } = base;
  let change: Change | undefined;
  if (origin.kind === 'git' && (head !== undefined || patches.length === 0)) {
    change = await findChange({ ...origin, base: name, head, isUntrusted: base.isUntrusted }, fetching);
    candidates.push(asCandidate(change, origin, options));
    origin = { ...origin, rev: change.base };
  }
  const subject = await readCase(terms, base, options, change?.paths);
  return {
    ...subject,
    case: { ...subject.case, mayChange: [...subject.case.mayChange, ...mayChange] },
    origin,
    candidates,
    budget: budgetOf(options),
    caveats: [...terms.caveats, ...(change ?? base).caveats],
    policy: terms.policy,
    leads: change ? [...editLeads(terms, name, change.paths), ...leftOutLeads(change, subject.case)] : [],
  };
}

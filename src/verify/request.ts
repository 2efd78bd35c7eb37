import { isAbsolute } from 'node:path';
import type { Case } from '../case/case.ts';
import type { Policy } from '../case/policy.ts';
import type { Claim } from '../gates/own-tests/weigh.ts';
import { readInputs } from '../probes/inputs.ts';
import { InputError } from '../verdict/input-error.ts';
import type { Lead } from '../verdict/verdict.ts';
import { type Candidate, findCandidate } from '../workspace/patch-input.ts';
import { type Change, emptySubmodules, findChange } from '../workspace/sources/revisions.ts';
import { atRevision, type Origin } from '../workspace/sources/source.ts';
import { budgetOf, type RunBudget } from './budget.ts';
import type { VerifyOptions } from './options.ts';
import type { Terms } from './policy/terms.ts';
import { checkoutRoot, describeRepository } from './repository/describe.ts';
import { detectedCase, OVERRIDES } from './repository/detected-case.ts';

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

type Subject = Omit<Request, 'candidates' | 'budget'> & { change?: Candidate };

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

/** Whether the patch, or one of them, comes from the repository. */
const wantsChange = ({ head, patches = [] }: VerifyOptions): boolean =>
  head !== undefined || patches.length === 0;

function asCandidate(
  { base, head }: VerifyOptions,
  origin: Origin & { kind: 'git' },
  change: Change,
): Candidate {
  const tree = { ...origin, rev: change.head, uncommitted: head === undefined };
  return { name: `${base}..${head ?? 'working tree'}`, tree };
}

async function withCase(loaded: Case, options: VerifyOptions): Promise<Subject> {
  // The policy may have named the case.
  refuseStrayFlag(options);
  const { base, head, repository = '.' } = options;
  for (const probe of loaded.probes) await readInputs(loaded, probe);
  if (base === undefined) return { case: loaded, origin: loaded.source, caveats: [] };

  const origin = await atRevision(loaded.source, base, repository);
  if (!wantsChange(options)) return { case: loaded, origin, caveats: [] };
  if (!isAbsolute(origin.repository)) {
    if (head === undefined)
      throw new InputError('A remote repository has no uncommitted work. Give --head or --patch.');
    return {
      case: loaded,
      origin,
      caveats: [],
      change: { name: `${base}..${head}`, tree: { ...origin, rev: head } },
    };
  }
  const change = await findChange(origin.repository, base, head);
  const { caveats } = change;
  return {
    case: loaded,
    origin: { ...origin, rev: change.base },
    caveats,
    change: asCandidate(options, origin, change),
  };
}

async function withNoCase(base: string, options: VerifyOptions, store: string): Promise<Subject> {
  const { head, repository = '.', workdir, reproducer } = options;
  const root = await checkoutRoot(repository);
  const change = wantsChange(options) ? await findChange(root, base, head) : undefined;
  const found = await describeRepository({
    repository,
    rev: change?.base ?? base,
    workdir,
    changed: change?.paths,
  });
  const origin = { kind: 'git', repository: root, rev: found.commit } as const;
  return {
    case: detectedCase(found, options, store),
    origin,
    tool: found.project?.tool,
    claim: { reproducer, mayNarrow: options.test === undefined },
    caveats: change?.caveats ?? (await emptySubmodules(root, [found.commit])),
    change: change && asCandidate(options, origin, change),
  };
}

/** Reads and checks all that was asked for, before anything runs. */
export async function readRequest(options: VerifyOptions, terms: Terms, store: string): Promise<Request> {
  const { base = '', patches = [], mayChange = [] } = options;
  const budget = budgetOf(options);
  const { change, ...subject } = terms.case
    ? await withCase(terms.case, options)
    : await withNoCase(base, options, store);

  const candidates: Candidate[] = [];
  for (const patch of patches) candidates.push(await findCandidate(patch));
  return {
    ...subject,
    case: { ...subject.case, mayChange: [...subject.case.mayChange, ...mayChange] },
    candidates: change ? [...candidates, change] : candidates,
    budget,
    caveats: [...terms.caveats, ...subject.caveats],
    policy: terms.policy,
    leads: terms.leads,
  };
}

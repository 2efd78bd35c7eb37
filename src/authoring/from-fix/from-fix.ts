import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { TestCheck } from '../../case/case.ts';
import { WHOLE_RUN } from '../../gates/own-tests/run-tests.ts';
import { locateStore } from '../../store/store.ts';
import { InputError } from '../../verdict/input-error.ts';
import type { Verdict } from '../../verdict/verdict.ts';
import type { VerifyOptions } from '../../verify/options.ts';
import { checkoutRoot, describeRepository } from '../../verify/repository/describe.ts';
import { detectedCase } from '../../verify/repository/detected-case.ts';
import { type KnownPatchResult, validate } from '../../verify/validate.ts';
import { verify } from '../../verify/verify.ts';
import { withScratch } from '../../workspace/cache.ts';
import { commitOf } from '../../workspace/sources/revisions.ts';
import { chooseFolder, writeCase } from '../case-folder.ts';
import { asId } from '../draft.ts';
import { changedFiles, readCommit } from '../history.ts';
import { type InitOptions, readIdentity } from '../identity.ts';
import { type Concessions, draftCase, type Fix, type NotedDraft } from './draft-case.ts';
import { splitFix } from './split.ts';

const MAX_CHANGED_FILES = 2000;
const MOST_VALIDATIONS = 3;

type Running = Pick<VerifyOptions, 'trustSetup' | 'store' | 'onEvent' | 'signal'>;
type CommandOptions = Pick<VerifyOptions, 'setup' | 'build' | 'test' | 'testFormat' | 'testReport'>;

export interface FixOptions extends InitOptions, Running, CommandOptions {
  fromFix: string;
  reproducer?: string;
}

export interface Benchmark {
  folder: string;
  /** The tests that have names, and fail on the base. The one that is shown comes first. */
  reproducers: string[];
  notes: string[];
  trials: KnownPatchResult[];
}

async function findRange(root: string, { fromFix, base }: FixOptions) {
  const commit = await commitOf(root, fromFix);
  const { parents, subject } = await readCommit(root, commit);
  const start = base ?? parents[0];
  if (start === undefined)
    throw new InputError(`\`${fromFix}\` is the first commit, so there is no vulnerable tree before it.`);
  const isMerge = base === undefined && parents.length > 1;
  const notes = isMerge ? ['The fix is a merge, so the base is its first parent.'] : [];
  return { commit, message: subject, base: await commitOf(root, start), notes };
}

function requireReproducers({ reproducers = [], gaps, findings, run }: Verdict): [string, ...string[]] {
  // A test with a name can be shown apart from the others.
  const [first, ...others] = reproducers.toSorted(
    (a, b) => Number(a === WHOLE_RUN) - Number(b === WHOLE_RUN),
  );
  if (first !== undefined) return [first, ...others];
  const reasons = [...gaps, ...findings].flatMap((each) => [
    `  ${each.summary}`,
    ...('detail' in each && each.detail ? each.detail.split('\n').map((line) => `    ${line}`) : []),
  ]);
  throw new InputError(
    [
      'No test of the fix was seen to fail on the base and pass with it, so no case was written.',
      ...reasons,
      `The logs are in the stored run ${run}.`,
    ].join('\n'),
  );
}

/** How the case must be relaxed, given the verdict on its own reference. */
function concede(before: Concessions, { findings, gaps }: Verdict): Concessions {
  const isFaulted = (...checks: (string | undefined)[]): boolean =>
    [...findings, ...gaps].some(({ check }) => checks.includes(check));
  const failing = findings.flatMap(({ kind, test }) => (kind === 'unmet-intent' && test ? [test] : []));
  return {
    showsAllTests: before.showsAllTests || isFaulted('reported'),
    referenceHasTests:
      before.referenceHasTests ||
      isFaulted('test') ||
      gaps.some(({ code, blame }) => code === 'build-failed' && blame === 'patch'),
    droppedTests: [...new Set([...before.droppedTests, ...failing])],
  };
}

/** Validates the strictest form of the case, and relaxes it only where the fix itself cannot pass that. */
function settle(fix: Fix, running: Running): Promise<{ draft: NotedDraft; trials: KnownPatchResult[] }> {
  return withScratch(async ({ scratch }) => {
    let concessions: Concessions = { showsAllTests: false, referenceHasTests: false, droppedTests: [] };
    for (let round = 1; ; round++) {
      const folder = join(realpathSync(scratch), `case-${round}`);
      const draft = draftCase(fix, concessions);
      await writeCase(folder, draft);
      const trials = await validate({ ...running, case: folder });
      const next = trials[0] ? concede(concessions, trials[0].verdict) : concessions;
      if (round === MOST_VALIDATIONS || isDeepStrictEqual(next, concessions)) return { draft, trials };
      concessions = next;
    }
  });
}

/** Turns a past fix into a benchmark case, and validates it. One that is not valid is written too, to be mended. */
export async function initFromFix(options: FixOptions): Promise<Benchmark> {
  const { trustSetup, store, onEvent, signal, setup, build, test, testFormat, testReport } = options;
  const running: Running = { trustSetup, store, onEvent, signal };
  const commands: CommandOptions = { setup, build, test, testFormat, testReport };
  const identity = await readIdentity(options);
  const root = await checkoutRoot(options.repository);
  const { commit, message, base, notes } = await findRange(root, options);
  const changes = await changedFiles(root, base, commit);
  if (changes.length > MAX_CHANGED_FILES)
    throw new InputError(`The fix changes ${changes.length} files, and the limit is ${MAX_CHANGED_FILES}.`);

  const repository = await describeRepository({
    ...options,
    rev: base,
    changed: changes.map(({ path }) => path),
  });
  const id = identity.id ?? `${asId(repository.name)}-${base.slice(0, 7)}`;
  const folder = await chooseFolder(options.out, id);
  const theCase = detectedCase(repository, commands, locateStore(store));
  const split = await splitFix(repository, theCase, commit, changes);

  const { workdir } = repository;
  const [verdict] = await verify({
    policy: false,
    ...running,
    ...commands,
    repository: root,
    base,
    head: commit,
    workdir,
    reproducer: options.reproducer,
    // Only the fix's tests go into the case.
    budgetMs: 0,
  });
  const reproducers = requireReproducers(verdict as Verdict);
  const suite = { theCase, test: theCase.checks[0] as TestCheck, isDetected: test === undefined };
  const fix: Fix = { id, commit, message, identity, repository, suite, split, reproducer: reproducers[0] };

  const { draft, trials } = await settle(fix, running);
  await writeCase(folder, draft);
  return {
    folder,
    reproducers: reproducers.filter((id) => id !== WHOLE_RUN),
    trials,
    notes: [...notes, ...draft.notes],
  };
}

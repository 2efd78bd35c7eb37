import { once } from 'es-toolkit/function';
import { count } from '../evidence/evidence.ts';
import { createStore } from '../store/store.ts';
import type { Verdict } from '../verdict/verdict.ts';
import { withScratch } from '../workspace/cache.ts';
import { type Candidate, readDiff } from '../workspace/patch-input.ts';
import { openWorkspace, type Workspace } from '../workspace/workspace.ts';
import { observeBase, reinstallOf } from './baseline.ts';
import { withClaim } from './claim.ts';
import { examine, ignoreGap, notExamined, turnAway } from './examine.ts';
import { openFloor } from './floor.ts';
import { jobsFor } from './jobs.ts';
import { keep } from './keep.ts';
import type { VerifyOptions } from './options.ts';
import type { Request } from './request.ts';
import { stepsFor } from './steps.ts';
import type { Turn } from './turn.ts';

/** Judges any number of patches against one base, which it observes when the first one needs it. */
export interface Verifier {
  /** The source's files. There are none if it could not be had. */
  files: ReadonlySet<string>;
  /** How many patches are worth running at once. They end in the order in which they were started. */
  lanes: number;
  /** Fetches a patch that is a tree. The function that it gives runs the patch, and stores the run. */
  admit(candidate: Candidate): Promise<() => Promise<Verdict>>;
}

export async function withVerifier<T>(
  request: Omit<Request, 'candidates'>,
  options: VerifyOptions & { store: string },
  work: (verifier: Verifier) => Promise<T>,
): Promise<T> {
  const { store, onEvent, signal, strength = false, require = [] } = options;
  const { case: subject, origin, budget, claim } = request;
  const asked = {
    mutate: strength,
    requireCoverage: require.includes('coverage'),
    requireNoLeads: require.includes('no-leads'),
  };
  const jobs = jobsFor(subject, options.jobs);
  const conditions = { reinstall: reinstallOf(options), budget, isCached: options.buildCache, jobs };
  // A store that cannot be written is told of in each verdict.
  await createStore(store).catch(() => {});

  return withScratch(async (folders) => {
    const step = stepsFor(onEvent);
    const countFiles = ({ source }: Workspace): string => count(source.files.size, 'file');
    const opening = step(
      'source',
      () => openWorkspace(subject, origin, store, { ...folders, signal }),
      countFiles,
    );
    const workspace = await opening.catch(ignoreGap);
    const baseline = once(async () => withClaim(await observeBase(await opening, conditions, step), claim));

    const floor = openFloor(jobs);
    let last: Promise<unknown> = Promise.resolve();

    const judge = async (
      candidate: Candidate,
      reading: Promise<Uint8Array>,
      earlier: Promise<unknown>,
    ): Promise<Verdict> => {
      const turn: Turn = {
        share: jobs > 1 ? floor.share : undefined,
        alone: (task) => earlier.then(() => floor.alone(task)),
      };
      const examination = await reading
        .then(
          async (diff) =>
            (await turnAway(await opening, diff)) ??
            examine(await baseline(), diff, stepsFor(onEvent, candidate.name), asked, turn),
        )
        .catch(notExamined);
      const diff = await reading.catch(ignoreGap);
      await earlier;
      return keep({ ...request, store, options, workspace }, candidate, diff, examination);
    };
    return work({
      files: workspace?.source.files ?? new Set(),
      // One more, so that a patch that is being stored leaves no core idle.
      lanes: jobs > 1 ? jobs + 1 : 1,
      async admit(candidate) {
        const read = once(() => readDiff(candidate, () => opening));
        if ('tree' in candidate) await read().catch(ignoreGap);
        return () => {
          const verdict = judge(candidate, read(), last);
          last = Promise.allSettled([last, verdict]).then(() => {});
          return verdict;
        };
      },
    });
  });
}

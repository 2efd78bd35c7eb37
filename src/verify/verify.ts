import { count } from '../gates/evidence.ts';
import { once } from '../gates/lab.ts';
import { locateStore, prepareStore } from '../store/store.ts';
import type { Verdict } from '../verdict/verdict.ts';
import { withScratch } from '../workspace/cache.ts';
import { readDiff } from '../workspace/patch-input.ts';
import { openWorkspace, type Workspace } from '../workspace/workspace.ts';
import { observeBase } from './baseline.ts';
import { withClaim } from './claim.ts';
import { examine, ignoreGap, notExamined, turnAway } from './examine.ts';
import { keep } from './keep.ts';
import type { VerifyOptions } from './options.ts';
import { commandsEvent } from './repository/detected-case.ts';
import { readRequest } from './request.ts';
import { stepsFor } from './steps.ts';

/**
 * Runs each patch against a case in the sandbox, stores the runs, and returns their verdicts in order.
 * A failing patch, a broken base and a missing sandbox all give verdicts. Bad input is an `InputError`.
 */
export async function verify(options: VerifyOptions): Promise<Verdict[]> {
  const { onEvent, signal, trustSetup = false, strength = false, require = [] } = options;
  const store = locateStore(options.store, options.repository);
  const request = await readRequest(options, store);
  const { case: subject, origin, candidates, budget, claim } = request;
  const asked = {
    mutate: strength,
    requireCoverage: require.includes('coverage'),
    requireNoLeads: require.includes('no-leads'),
  };
  await prepareStore(store);
  if (claim) onEvent?.(commandsEvent(subject, request.tool));

  return withScratch(async (folders) => {
    const step = stepsFor(onEvent);
    const countFiles = ({ source }: Workspace): string => count(source.files.size, 'file');
    const opening = step(
      'source',
      () => openWorkspace(subject, origin, store, { ...folders, signal }),
      countFiles,
    );
    const workspace = await opening.catch(ignoreGap);
    const baseline = once(async () =>
      withClaim(await observeBase(await opening, { trustSetup, budget }, step), claim),
    );

    const patches = candidates.map((candidate) => ({
      ...candidate,
      read: once(() => readDiff(candidate, () => opening)),
    }));
    // Trees are fetched first, so that a mistyped version is refused before the long work starts.
    for (const patch of patches) if ('tree' in patch) await patch.read().catch(ignoreGap);

    const verdicts: Verdict[] = [];
    // Taken off the list one by one, so that no diff stays in memory once it is judged.
    for (let patch = patches.shift(); patch; patch = patches.shift()) {
      const { name, read } = patch;
      const examination = await read()
        .then(
          async (diff) =>
            (await turnAway(await opening, diff)) ??
            examine(await baseline(), diff, stepsFor(onEvent, name), asked),
        )
        .catch(notExamined);
      verdicts.push(
        await keep(
          { ...request, store, options, workspace },
          name,
          await read().catch(ignoreGap),
          examination,
        ),
      );
    }
    return verdicts;
  });
}

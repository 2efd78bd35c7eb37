import { locateStore } from '../store/store.ts';
import type { Verdict } from '../verdict/verdict.ts';
import { withScratch } from '../workspace/cache.ts';
import type { Fetching } from '../workspace/sources/fetching.ts';
import type { VerifyOptions } from './options.ts';
import { underPolicy } from './policy/demands.ts';
import { readTerms, type Terms } from './policy/terms.ts';
import { commandsEvent } from './repository/detected-case.ts';
import { type Base, readBase, readRequest, refuseMisuse } from './request.ts';
import { forEachAtOnce } from './scheduler.ts';
import { withVerifier } from './verifier.ts';

/**
 * Runs each patch against a case in the sandbox, stores the runs, and returns their verdicts in order.
 * A failing patch, a broken base and a missing sandbox all give verdicts. Bad input is an `InputError`.
 */
export async function verify(given: VerifyOptions): Promise<Verdict[]> {
  refuseMisuse(given);
  return withScratch(async (folders) => {
    const fetching = { ...folders, signal: given.signal };
    const terms = await readTerms(given, fetching);
    return verifyBy(given, terms, await readBase(terms, given), fetching);
  });
}

export async function verifyBy(
  given: VerifyOptions,
  terms: Terms,
  base: Base,
  fetching: Fetching,
): Promise<Verdict[]> {
  const store = locateStore(given.store, given.repository);
  const options = { ...underPolicy(given, terms.case, terms.policy), store };
  const { candidates, ...request } = await readRequest(options, terms, base, fetching);
  if (request.claim) options.onEvent?.(commandsEvent(request.case, request.tool));

  return withVerifier(request, options, async ({ admit, patchesAtOnce }) => {
    // Trees are fetched first, so that a mistyped version is refused before the long work starts.
    const runs: (() => Promise<Verdict>)[] = [];
    for (const candidate of candidates) runs.push(await admit(candidate));

    const verdicts: Verdict[] = [];
    await forEachAtOnce(patchesAtOnce, [...runs.keys()], async (index) => {
      // Taken off the list one by one, so that no diff stays in memory once it is judged.
      verdicts[index] = await (runs.shift() as () => Promise<Verdict>)();
    });
    return verdicts;
  });
}

import type { Verdict } from '../verdict/verdict.ts';
import { withScratch } from '../workspace/cache.ts';
import type { VerifyOptions } from './options.ts';
import { commandsEvent } from './repository/detected-case.ts';
import { refuseMisuse } from './request/misuse.ts';
import { readRequest, type VerifyRequest } from './request/request.ts';
import { forEachAtOnce } from './scheduler.ts';
import { withVerifier } from './verifier.ts';

/**
 * Runs each patch against a case in the sandbox, stores the runs, and returns their verdicts in order.
 * A failing patch, a broken base and a missing sandbox all give verdicts. Bad input is an `InputError`.
 */
export async function verify(given: VerifyOptions): Promise<Verdict[]> {
  refuseMisuse(given);
  return withScratch(async (folders) =>
    verifyAll(await readRequest(given, { ...folders, signal: given.signal })),
  );
}

export function verifyAll({ options, candidates, ...request }: VerifyRequest): Promise<Verdict[]> {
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

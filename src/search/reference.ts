import { once } from 'es-toolkit/function';
import type { BaseFacts, Gate } from '../evidence/gate.ts';
import type { Lead } from '../verdict/verdict.ts';
import { Unavailable } from '../workspace/unavailable.ts';

const MOST_LEADS = 3;

/** The reference is a claim, so a search takes it first, once, and tells each patch what it found there. */
export function withReference(facts: BaseFacts, assess: Gate['assess']): Gate['assess'] {
  const ofReference = once(async (): Promise<Lead[]> => {
    const reference = await facts.reference();
    const assessed =
      reference &&
      (await assess(reference).catch((error: unknown) => {
        if (!(error instanceof Unavailable)) throw error;
      }));
    return (assessed?.findings ?? []).slice(0, MOST_LEADS).map(({ summary, input }) => ({
      kind: 'reference-flaw',
      summary: `The reference has a flaw of its own. ${summary}`,
      input,
    }));
  });
  return async (patched) => {
    const leads = (await facts.reference())?.sha256 === patched.sha256 ? [] : await ofReference();
    const assessment = await assess(patched);
    return { ...assessment, leads: [...assessment.leads, ...leads] };
  };
}

import { once } from 'es-toolkit/function';
import type { Evidence, Proof } from '../evidence/evidence.ts';
import type { BaseFacts, Gate, PatchedTree } from '../evidence/gate.ts';
import type { Lead } from '../verdict/verdict.ts';
import { Unavailable } from '../workspace/unavailable.ts';

const MOST_LEADS = 3;

/** The built reference, unless it is this very patch, which cannot vouch for itself. */
export async function referenceFor(facts: BaseFacts, patched: PatchedTree): Promise<PatchedTree | undefined> {
  const reference = await facts.reference();
  return reference?.sha256 === patched.sha256 ? undefined : reference;
}

/**
 * The reference is a claim, so a search takes it first, once, and tells each patch what it found there.
 * One that cannot be searched vouches for nothing.
 * @param search Gives no evidence for such a tree.
 */
export function searchingReference(
  facts: BaseFacts,
  search: (reference: PatchedTree) => Promise<Evidence | undefined>,
  tellFlaw: (finding: Proof) => string,
): (patched: PatchedTree) => Promise<{ reference?: PatchedTree; leads: Lead[] }> {
  const searchOnce = once(async (reference: PatchedTree) =>
    (await search(reference))?.findings.slice(0, MOST_LEADS).map((finding) => ({
      kind: 'reference-flaw',
      summary: `The reference has a flaw of its own${tellFlaw(finding)}`,
      input: finding.input,
    })),
  );
  return async (patched) => {
    const reference = await referenceFor(facts, patched);
    const leads = reference && (await searchOnce(reference));
    return leads ? { reference, leads } : { leads: [] };
  };
}

/** The same, for a search that compares nothing with the reference. */
export function withReference(facts: BaseFacts, assess: Gate['assess']): Gate['assess'] {
  const ofReference = searchingReference(
    facts,
    (reference) =>
      assess(reference).catch((error: unknown) => {
        if (error instanceof Unavailable) return undefined;
        throw error;
      }),
    ({ summary }) => `. ${summary}`,
  );
  return async (patched) => {
    const { leads } = await ofReference(patched);
    const assessment = await assess(patched);
    return { ...assessment, leads: [...assessment.leads, ...leads] };
  };
}

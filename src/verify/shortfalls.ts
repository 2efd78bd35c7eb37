import type { Case } from '../case/case.ts';
import { combine, count, type Evidence } from '../evidence/evidence.ts';
import type { Gap, Question } from '../verdict/verdict.ts';
import type { Requirement } from './options.ts';

const noEvidence = (summary: string, affects: Question[]): Gap => ({
  code: 'no-evidence',
  blame: 'case',
  summary,
  affects,
});

function reproducerShortfall({ checks, probes, fuzz }: Case, isOpen: boolean): Partial<Evidence> {
  const has = (...kinds: string[]): boolean => checks.some(({ kind }) => kinds.includes(kind));
  const lacks = (cause: string): Partial<Evidence> => ({
    gaps: [noEvidence(`${cause}, so nothing shows that the reported flaw is gone.`, ['closed'])],
  });
  if (probes.some(({ attacks, matrix }) => matrix || !Array.isArray(attacks) || attacks.length > 0))
    return isOpen ? lacks('No probe has an attack') : {};
  if (fuzz.length > 0) return isOpen ? lacks('No seed crashes the base, and the case has no reproducer') : {};
  if (!has('reproducer')) return lacks('The case has no reproducer');
  const summary =
    'Only the reported input was tried: the case has no probe or `fuzz`, and no `path` or `cleanup` check.';
  return has('path', 'cleanup') ? {} : { untested: [summary] };
}

/** What the case never asked, given all that its checks did say about a patch that built. */
export function shortfalls(
  theCase: Case,
  found: Evidence,
  required: Requirement[],
  hasNoCase: boolean,
): Evidence {
  const isUnasked = (question: Question): boolean =>
    !found.examined.includes(question) && !found.gaps.some(({ affects }) => affects.includes(question));
  const hasFound = (...kinds: string[]): boolean => found.findings.some(({ kind }) => kinds.includes(kind));
  // With no case, the gate of the patch's own tests says what they lack.
  const { gaps, untested } = combine(
    hasNoCase ? {} : reproducerShortfall(theCase, isUnasked('closed') && !hasFound('open-path')),
  );

  if (isUnasked('preserved') && !hasFound('behavior-change', 'tampering')) {
    const summary = 'Nothing shows that valid use still works. Give the case a `test` or a `behavior` check.';
    gaps.push(noEvidence(summary, ['preserved']));
  }
  if (isUnasked('noNewFlaw') && !hasFound('new-flaw')) {
    const cause = hasNoCase
      ? 'no call from the tests was searched for them'
      : 'the case has no `new-flaw` check, and no search for them';
    const summary = `Nothing looked for new flaws: ${cause}.`;
    if (required.includes('new-flaw')) gaps.push(noEvidence(summary, ['noNewFlaw']));
    else untested.push(summary);
  }
  if (required.includes('no-leads') && found.leads.length > 0) {
    gaps.push({
      code: 'open-leads',
      blame: 'patch',
      summary: `No leads are allowed, and the verdict has ${count(found.leads.length, 'lead')}.`,
      affects: [],
    });
  }
  return combine({ gaps, untested });
}

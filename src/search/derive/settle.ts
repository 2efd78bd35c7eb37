// What the search of a derived probe may claim.
import { isDeepStrictEqual } from 'node:util';
import type { Proof } from '../../evidence/evidence.ts';
import type { Assessment } from '../../evidence/gate.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import type { Lead } from '../../verdict/verdict.ts';
import { show } from '../inputs/json/json.ts';
import type { ObservedProbe } from '../probe/observed-probe.ts';
import type { DerivedRules } from './rules.ts';

/** Of a probe's findings, and of its leads of each kind. */
export const MOST_OF_A_KIND = 3;

/** The lead in place of a finding that only a case's author could vouch for. */
function asLead(
  { aim, call, isPrivate, isNamed }: DerivedRules,
  attacks: Json[],
  finding: Proof,
): Lead | undefined {
  const { kind, summary, input, proof = '' } = finding;
  const shown = show(input as Json);
  if (kind === 'behavior-change') {
    const [, before, after] = proof.split('\n');
    const change = `In \`${call}\`, ${shown} gives another result, which no test asserts: ${before}, and ${after}.`;
    return { kind: 'benign-changed', summary: change, input };
  }
  if (kind === 'open-path' && aim === 'same-result') {
    const same = `The patch lets ${shown} through \`${call}\`, and ${proof.split('\n').at(-1)}.`;
    return { kind: 'same-result', summary: same, input };
  }
  // The user has vouched for an attack of their own, wherever it still works.
  if (isNamed && attacks.some((attack) => isDeepStrictEqual(attack, input))) return undefined;
  const doubt = `${summary} That is in \`${call}\`, which is private, and no public call was seen to lead there.`;
  return isPrivate ? { kind: 'private-bypass', summary: doubt, input } : undefined;
}

export function settleDerived(
  { spec, declared, detectors }: ObservedProbe,
  assessment: Assessment,
): Assessment {
  const { derived } = spec;
  if (!derived) return assessment;
  const { aim, call, test, isNamed } = derived;
  const [findings, leads] = [[] as Proof[], [] as Lead[]];
  for (const finding of assessment.findings) {
    const lead = asLead(derived, spec.attacks, finding);
    const judged = finding.kind === 'open-path' ? `, and \`${spec.detector}\` judged it` : '';
    if (lead) leads.push(lead);
    else findings.push({ ...finding, summary: `${finding.summary} It went into \`${call}\`${judged}.` });
  }
  leads.push(...assessment.leads);
  const isAmongFirst = (lead: Lead): boolean =>
    leads.filter(({ kind }) => kind === lead.kind).indexOf(lead) < MOST_OF_A_KIND;
  const showsClosed = aim === 'bypass' || isNamed === true;
  const names = [...new Set([declared, ...detectors].flatMap((each) => each?.name ?? []))];
  const { search, examined } = assessment;
  return {
    ...assessment,
    findings,
    leads: leads.filter(isAmongFirst),
    // A few calls are no suite, and `--strength` asks what the project's own checks prove.
    examined: examined.filter(
      (question) => question === 'noNewFlaw' || (question === 'closed' && showsClosed),
    ),
    rechecks: undefined,
    search: search && { ...search, ...(aim !== 'behavior' && { call, test }), detectors: names },
  };
}

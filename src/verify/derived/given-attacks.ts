// `--attack`: a value that shows the flaw on the base, and not with the patch, stands in for a test of the patch's own.
import { isDeepStrictEqual } from 'node:util';
import { difference } from 'es-toolkit/array';
import { attempt } from 'es-toolkit/util';
import { combine, type Evidence, listSome } from '../../evidence/evidence.ts';
import type { Assessment } from '../../evidence/gate.ts';
import { OWN_TESTS } from '../../gates/own-tests/own-tests-gate.ts';
import type { Claim } from '../../gates/own-tests/weigh.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import { stringsOf } from '../../search/detectors/values.ts';
import { show } from '../../search/inputs/json/json.ts';
import type { Gap } from '../../verdict/verdict.ts';
import type { Assessed } from '../examination.ts';
import type { DerivedSearch } from './search-from-tests.ts';

/** The gaps by which the patch's own tests say only that none of them is a reproducer. */
const NO_REPRODUCER = ['no-evidence', 'not-reproduced'];

/** A value may stand for a text, or for the JSON that it spells. */
const holds = (input: unknown, attack: string): boolean =>
  stringsOf(input as Json).includes(attack) ||
  isDeepStrictEqual(input, attempt(() => JSON.parse(attack))[1] ?? attack);

function notShownGap(attacks: string[], why: string): Gap {
  const summary = `No value of --attack (${listSome(attacks.map(show))}) showed a flaw on the base: ${why}.`;
  return { code: 'not-reproduced', blame: 'case', summary, affects: ['closed'] };
}

/** All the checks, the derived probes among them, and the search, once the user's attacks have been weighed. */
export function weighAttacks(
  { attacks = [], reproducer }: Partial<Claim>,
  checks: Assessed[],
  search: DerivedSearch,
): [Assessed[], DerivedSearch] {
  if (attacks.length === 0) return [checks, search];
  const adding = (more: Partial<Evidence>): DerivedSearch => ({
    ...search,
    evidence: combine(search.evidence, more),
  });
  const shownBy = ({ check, assessment }: Assessed): string[] => {
    const probe = search.probes.find(({ name }) => name === check.name);
    const isJudged = probe && assessment.examined.includes('closed');
    return isJudged ? attacks.filter((attack) => probe.attacks.some((input) => holds(input, attack))) : [];
  };
  const shown = checks.flatMap(shownBy);
  if (shown.length === 0) {
    const why = search.notSearched ?? 'it set off no detector in the calls that the tests make';
    return [checks, adding({ gaps: [notShownGap(attacks, why)] })];
  }

  const revise = (assessed: Assessed): Partial<Assessment> => {
    const { gaps, findings } = assessed.assessment;
    // A test that the user named must still show the flaw.
    if (assessed.check === OWN_TESTS && reproducer === undefined)
      return { gaps: gaps.filter(({ code }) => !NO_REPRODUCER.includes(code)) };
    const own = shownBy(assessed);
    const stillWorks = findings.some(({ input }) => own.some((attack) => holds(input, attack)));
    return own.length > 0 ? { gates: { reproducer: !stillWorks } } : {};
  };
  const untested = difference(attacks, shown).map(
    (attack) => `The attack ${show(attack)} showed no flaw on the base.`,
  );
  return [
    checks.map((each) => ({ ...each, assessment: { ...each.assessment, ...revise(each) } })),
    adding({ untested }),
  ];
}

// `--attack` and `--exploit`: one that shows the flaw on the base stands in for a test of the patch's own.
import { isDeepStrictEqual } from 'node:util';
import { combine, listSome } from '../../evidence/evidence.ts';
import type { Assessment } from '../../evidence/gate.ts';
import { NO_REPRODUCER } from '../../gates/own-tests/explain.ts';
import { OWN_TESTS } from '../../gates/own-tests/own-tests-gate.ts';
import type { Claim } from '../../gates/own-tests/weigh.ts';
import { EXPLOIT_NAME } from '../../languages/common/recording.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import { stringsOf } from '../../search/detectors/values.ts';
import { parseEmbedded, show } from '../../search/inputs/json/json.ts';
import type { ProbeSpec } from '../../search/sources/source.ts';
import type { Gap } from '../../verdict/verdict.ts';
import type { Assessed } from '../examination.ts';
import type { DerivedSearch } from './search-from-tests.ts';

/** A value may stand for a text, or for the JSON that it spells. */
const holds = (input: Json, attack: string): boolean =>
  stringsOf(input).includes(attack) || isDeepStrictEqual(input, parseEmbedded(attack));

/** An attack of the user's, and the inputs by which a probe makes it. */
interface GivenAttack {
  name: string;
  inputsIn(probe: ProbeSpec): Json[];
}

function givenIn({ attacks = [], exploit }: Partial<Claim>): GivenAttack[] {
  const values = attacks.map(
    (attack): GivenAttack => ({
      name: `the attack ${show(attack)}`,
      inputsIn: (probe) => probe.attacks.filter((input) => holds(input, attack)),
    }),
  );
  const script: GivenAttack = {
    name: 'the exploit',
    inputsIn: (probe) => (probe.derived?.test === EXPLOIT_NAME ? probe.attacks : []),
  };
  return exploit ? [script, ...values] : values;
}

function notShownGap(
  given: GivenAttack[],
  why = 'no detector fired there, and the patch refused nothing that the base accepts',
): Gap {
  const summary = `No flaw was shown on the base by ${listSome(given.map(({ name }) => name))}: ${why}.`;
  return { code: 'not-reproduced', blame: 'case', summary, affects: ['closed'] };
}

/** All the checks, the derived probes among them, and the search, once the user's attacks have been weighed. */
export function weighAttacks(
  claim: Partial<Claim>,
  checks: Assessed[],
  search: DerivedSearch,
): [Assessed[], DerivedSearch] {
  const given = givenIn(claim);
  if (given.length === 0) return [checks, search];
  const judgedBy = ({ check, assessment }: Assessed, attack: GivenAttack): Json[] => {
    const probe = search.probes.find(({ name }) => name === check.name);
    return probe && assessment.examined.includes('closed') ? attack.inputsIn(probe) : [];
  };
  const silent = given.filter((attack) => checks.every((each) => judgedBy(each, attack).length === 0));
  if (silent.length === given.length) {
    const gaps = [notShownGap(given, search.notSearched)];
    return [checks, { ...search, evidence: combine(search.evidence, { gaps }) }];
  }

  const revise = (assessed: Assessed): Partial<Assessment> => {
    const { gaps, findings } = assessed.assessment;
    // A test that the user named must still show the flaw.
    if (assessed.check === OWN_TESTS && claim.reproducer === undefined)
      return { gaps: gaps.filter(({ code }) => !NO_REPRODUCER.includes(code)) };
    const inputs = given.flatMap((attack) => judgedBy(assessed, attack));
    const stillWorks = findings.some(({ input }) => inputs.some((own) => isDeepStrictEqual(own, input)));
    return inputs.length > 0 ? { gates: { reproducer: !stillWorks } } : {};
  };
  const untested = silent.map(({ name }) => `No flaw was shown on the base by ${name}.`);
  return [
    checks.map((each) => ({ ...each, assessment: { ...each.assessment, ...revise(each) } })),
    { ...search, evidence: combine(search.evidence, { untested }) },
  ];
}

// What a probe hands to the comparison of behavior.

import type { Tree } from '../../evidence/gate.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import { starMatcher } from '../../languages/files.ts';
import type { BenignInput } from '../behavior/benign.ts';
import { type Pair, runQuickly, type Sides } from '../behavior/confirm.ts';
import { changes, differences } from '../behavior/differences.ts';
import { differs, groupNeighbors, type NeighborGroup } from '../behavior/neighbors.ts';
import { isSample, usualInputs } from '../derive/rules.ts';
import { type Search, watch } from '../explore/search.ts';
import type { Neighbor } from '../inputs/input-kind.ts';
import { inputsOf, type Observation } from '../worker/worker.ts';
import type { ObservedProbe } from './observed-probe.ts';

const NEIGHBORS_SHARE = 0.2;
const MOST_NEIGHBORS = 5000;
const MOST_REFUSALS = 5;

/** By its text, or its JSON, or a glob over either. */
function mayChange({ spec, facts }: ObservedProbe, input: Json): boolean {
  const entries = facts.base.workspace.case.mayChange;
  const names = [spec.name, JSON.stringify(input), ...(typeof input === 'string' ? [input] : [])];
  return names.some((name) => entries.includes(name)) || names.some(starMatcher(entries));
}

export const sidesOf = (probe: ObservedProbe, patched: Tree, reference?: Tree): Sides => ({
  ...probe,
  base: probe.facts.base,
  patched,
  reference,
  mayChange: (input) => mayChange(probe, input),
});

/** All of them, if any gave another result, since one may build on those before it. */
export function suspectBenign({ probe, given }: Search): BenignInput[] {
  const isSuspect = probe.benignOnBase.some(
    (before, index) =>
      !isSample(probe.spec, before.input) &&
      differences(before, given.benign[index] as Observation).length > 0,
  );
  return (isSuspect ? probe.spec.benign : [])
    .filter((input) => !isSample(probe.spec, input))
    .map((input) => ({
      input,
      name: probe.driver.inputs.show(input),
      mayChange: mayChange(probe, input),
    }));
}

/** The neighbors of these benign inputs, or else a matrix's harmless combinations. */
export function neighborsFor({ probe, dictionary }: Search, benign: Json[], most: number): Neighbor[] {
  const { spec, driver, firing } = probe;
  const isUsual = usualInputs(spec);
  if (spec.combinations.length === 0)
    return driver.inputs.neighbors(benign, dictionary, most).filter(({ input }) => isUsual(input));
  const neighborhood = { name: 'the matrix' };
  return spec.combinations
    .filter((input) => !firing.includes(input))
    .map((input) => ({ input, origin: input, path: JSON.stringify(input), neighborhood }));
}

/** Runs the neighbors of the benign inputs that have not `changed` on both trees, with every detector watching. */
export async function tryNeighbors(search: Search, sides: Sides, changed: Json[]): Promise<NeighborGroup[]> {
  const { probe, given } = search;
  const { spec, budget } = probe;
  const sound = spec.benign.filter(
    (input) => !changed.includes(input) && !isSample(spec, input) && !sides.mayChange(input),
  );
  const most = Math.min(MOST_NEIGHBORS, Math.floor(budget.inputs * NEIGHBORS_SHARE));
  const neighbors = neighborsFor(search, sound, most);
  const until = spec.combinations.length > 0 ? undefined : performance.now() + budget.ms * NEIGHBORS_SHARE;
  const inputs = inputsOf(neighbors);
  const variants = neighbors.map(({ input, origin = input, neighborhood: { name } }) => ({
    input,
    origin,
    steps: [name],
  }));
  const [onBase, onPatched] = await Promise.all([
    runQuickly(sides, sides.base, inputs, until),
    watch(search, variants, { until }),
  ]);
  const differing = neighbors
    .map((each, index) => ({ ...each, before: onBase[index], after: onPatched[index] }) as Neighbor & Pair)
    .filter(differs);
  if (differing.length === 0) return [];
  // What the patch answers to an attack is how it refuses, unless a benign input gets that too.
  const refusals = given.attacks.filter((attack) =>
    given.benign.every((each) => changes(each, attack, []).length > 0),
  );
  return groupNeighbors(sides, differing, refusals.slice(0, MOST_REFUSALS));
}

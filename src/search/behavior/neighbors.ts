import { groupBy, partition } from 'es-toolkit/array';
import { combine, type Evidence } from '../../evidence/evidence.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import type { Lead } from '../../verdict/verdict.ts';
import type { Neighbor } from '../inputs/input-kind.ts';
import { distanceFrom } from '../inputs/json/shrink.ts';
import { inputsOf, type Observation } from '../worker/worker.ts';
import {
  type BehaviorChange,
  changeFinding,
  confirmChanges,
  type Pair,
  runQuickly,
  type Sides,
} from './confirm.ts';
import { changes, variation } from './differences.ts';

// Compares inputs near the benign ones on both trees. That is how a fix that is too strict gets seen.
const MOST_LEADS = 10;
const MOST_FINDINGS = 5;
// A neighbor this near is as plain as it gets, and shrinking would only make it look less valid.
const NEAR = 16;
const SHIFTS = ['Accepted before, refused now', 'Another result', 'Refused before, accepted now'] as const;

interface ChangedNeighbor extends Neighbor, BehaviorChange {
  shift: (typeof SHIFTS)[number];
  /** The base and the reference agree on it, and it is likely to be valid. */
  isProven: boolean;
}

/** Neighbors that changed in the same way. The first stands for all. */
export type NeighborGroup = [ChangedNeighbor, ...ChangedNeighbor[]];

export const differs = ({ before, after }: Partial<Pair>): boolean =>
  before !== undefined && after !== undefined && !before.died && changes(before, after, []).length > 0;

/**
 * Asks the base again, and the reference, about neighbors that seemed to change. Groups the rest by cause.
 * @param refusals How the patched tree refuses an input, where that is by a result.
 */
export async function groupNeighbors(
  sides: Sides,
  differing: (Neighbor & Pair)[],
  refusals: Observation[] = [],
): Promise<NeighborGroup[]> {
  if (differing.length === 0) return [];
  const { isRefusal, causeOf } = sides.driver.inputs;
  const inputs = inputsOf(differing);
  const [second, onReference] = await Promise.all([
    runQuickly(sides, sides.base, inputs),
    sides.reference ? runQuickly(sides, sides.reference, inputs) : [],
  ]);
  const [hitsOnBase, hitsOnReference] = [await sides.detect(second), await sides.detect(onReference)];

  const changed = differing.flatMap((each, index): ChangedNeighbor[] => {
    const { before, after, neighborhood, input } = each;
    const varying = variation([before, second[index] as Observation]);
    if (hitsOnBase[index]?.length || changes(before, after, varying).length === 0) return [];
    const [wasRefused, isRefused] = [isRefusal(before, []), isRefusal(after, refusals)];
    const theirs = hitsOnReference[index]?.length ? undefined : onReference[index];
    if ((wasRefused && isRefused) || (theirs && changes(theirs, after, varying).length === 0)) return [];
    const isAgreed = theirs !== undefined && changes(before, theirs, varying).length === 0;
    const isProven = isAgreed && !wasRefused && !neighborhood.isDoubtful && !sides.mayChange(input);
    return [{ ...each, varying, isProven, shift: SHIFTS[isRefused ? 0 : wasRefused ? 2 : 1] }];
  });
  const groups = groupBy(changed, (each) => JSON.stringify([each.isProven, each.shift, ...causeOf(each)]));
  return (Object.values(groups) as NeighborGroup[]).sort(
    ([a], [b]) => SHIFTS.indexOf(a.shift) - SHIFTS.indexOf(b.shift),
  );
}

async function shrunk(
  { driver, base, patched, searchTimeoutMs }: Sides,
  changed: ChangedNeighbor,
): Promise<Json> {
  const { input, origin, varying, before, after } = changed;
  if (origin === undefined || distanceFrom(origin, input) <= NEAR) return input;
  const { isRefusal, shrink } = driver.inputs;
  const workers = [driver.open(base), driver.open(patched)];
  const endsAs = (a: Observation, b: Observation): boolean => isRefusal(a, []) === isRefusal(b, []);
  const stillChanges = async (inputs: Json[]): Promise<boolean[]> => {
    const [onBase = [], onPatched = []] = await Promise.all(
      workers.map((worker) => worker.call(inputs, { timeoutMs: searchTimeoutMs })),
    );
    return onBase.map((was, index) => {
      const now = onPatched[index] as Observation;
      return endsAs(was, before) && endsAs(now, after) && changes(was, now, varying).length > 0;
    });
  };
  return shrink(input, origin, stillChanges).finally(() => Promise.all(workers.map(({ stop }) => stop())));
}

/** A changed neighbor is a finding where the reference sides with the base, and otherwise a lead. */
export async function judgeNeighbors(sides: Sides, groups: NeighborGroup[]): Promise<Evidence> {
  const { show, store, tellNeighbors } = sides.driver.inputs;
  const [proven, doubts] = partition(groups, ([{ isProven }]) => isProven);
  const parts: Partial<Evidence>[] = [];
  // These are not shrunk: the reference has vouched for this very input.
  for (const [{ input, neighborhood }] of proven.slice(0, MOST_FINDINGS)) {
    const [change] = await confirmChanges([input], sides);
    const summary = `The base and the reference agree on ${show(input)} (${neighborhood.name}), and the patch does not.`;
    if (change) parts.push(changeFinding(sides, change, summary));
  }
  const inputs: Json[] = [];
  for (const [first] of doubts.slice(0, MOST_LEADS)) inputs.push(await shrunk(sides, first));
  const leads = (await confirmChanges(inputs, sides)).flatMap((change, index): Lead[] => {
    const group = doubts[index] as NeighborGroup;
    if (!change) return [];
    const summary = `${group[0].shift}: ${tellNeighbors(change, group)}`;
    return [{ kind: 'neighbor-changed', summary, input: store(change.before.input) }];
  });
  return combine(...parts, { leads });
}

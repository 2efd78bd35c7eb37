import { combine, type Evidence } from '../../evidence/evidence.ts';
import type { PatchedTree, Tree } from '../../evidence/gate.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import type { Observation } from '../../search/worker/worker.ts';
import type { Lead } from '../../verdict/verdict.ts';
import type { Hunt } from '../explore/search.ts';
import { show } from '../inputs/json/json.ts';
import { isRefusal, type Neighbor, neighborsOf } from '../inputs/json/neighbors.ts';
import { distanceFrom, shrink } from '../inputs/json/shrink.ts';
import { logObservations, tell } from '../inputs/json/tell.ts';
import { type Trial, workerOn } from '../probe/baseline.ts';
import { changeFinding, mayChange, sidesOf } from './benign.ts';
import { type Change, confirmChanges } from './confirm.ts';
import { changes, variation } from './differences.ts';

const SHARE = 0.2;
const MOST_NEIGHBORS = 5000;
const MOST_LEADS = 10;
const MOST_FINDINGS = 5;
// A neighbor this near is as plain as it gets, and shrinking would only make it look less valid.
const NEAR = 16;
const TURNS = ['Accepted before, refused now', 'Another result', 'Refused before, accepted now'] as const;

interface Changed extends Neighbor, Change {
  turn: (typeof TURNS)[number];
  /** The base and the reference agree on it, and it is likely to be valid. */
  isProven: boolean;
}

function candidates(trial: Trial, hunt: Hunt, spoiled: Json[]): Neighbor[] {
  const { benign, combinations } = trial.given;
  const neighborhood = { name: 'the matrix', of: () => [] };
  const listed = combinations.filter((input) => !trial.firing.includes(input));
  if (combinations.length > 0)
    return listed.map((input) => ({ input, origin: input, path: JSON.stringify(input), neighborhood }));
  const sound = benign.filter((input) => !spoiled.includes(input) && !mayChange(trial, input));
  return neighborsOf(sound, hunt.files, Math.min(MOST_NEIGHBORS, Math.floor(trial.budget.inputs * SHARE)));
}

async function findChanged(
  trial: Trial,
  hunt: Hunt,
  neighbors: Neighbor[],
  reference: Tree | undefined,
): Promise<Changed[]> {
  const inputs = neighbors.map(({ input }) => input);
  const until = trial.given.combinations.length > 0 ? undefined : performance.now() + trial.budget.ms * SHARE;
  const runOn = (tree: Tree, some: Json[], deadline?: number): Promise<Observation[]> => {
    const worker = workerOn(trial, tree);
    return worker.call(some, { timeoutMs: trial.searchTimeoutMs, until: deadline }).finally(worker.stop);
  };
  const variants = neighbors.map(({ input, origin, neighborhood }) => ({
    input,
    origin,
    steps: [neighborhood.name],
  }));
  const [onBase, onPatched] = await Promise.all([
    runOn(trial.facts.base, inputs, until),
    hunt.watch(variants, { until }),
  ]);
  const differing = neighbors
    .map((neighbor, index) => ({
      ...neighbor,
      before: onBase[index] as Observation,
      after: onPatched[index] as Observation,
    }))
    .filter(({ before, after }) => before && after && !before.died && changes(before, after, []).length > 0);
  if (differing.length === 0) return [];

  const again = differing.map(({ input }) => input);
  const [second, onReference] = await Promise.all([
    runOn(trial.facts.base, again),
    reference ? runOn(reference, again) : [],
  ]);
  const [flawsOfBase, flawsOfReference] = [await trial.detect(second), await trial.detect(onReference)];
  // What the patch answers to an attack is how it refuses, unless a benign input gets that too.
  const refusals = hunt.attacks
    .filter((attack) => !hunt.benign.some((benign) => changes(benign, attack, []).length === 0))
    .slice(0, 5);

  return differing.flatMap((each, index): Changed[] => {
    const { before, after, neighborhood, input } = each;
    const varying = variation([before, second[index] as Observation]);
    // Where the flaw shows, the patch is meant to change the result.
    if (flawsOfBase[index]?.length || changes(before, after, varying).length === 0) return [];
    const [wasRefused, isRefused] = [isRefusal(before, []), isRefusal(after, refusals)];
    const theirs = flawsOfReference[index]?.length ? undefined : onReference[index];
    if ((wasRefused && isRefused) || (theirs && changes(theirs, after, varying).length === 0)) return [];
    const isAgreed = theirs !== undefined && changes(before, theirs, varying).length === 0;
    const isProven = isAgreed && !wasRefused && !neighborhood.isDoubtful && !mayChange(trial, input);
    return [{ ...each, varying, isProven, turn: TURNS[isRefused ? 0 : wasRefused ? 2 : 1] }];
  });
}

/** The same turn, in the same field, with the same error or the same parts of the result. */
function causeOf({ turn, path, neighborhood, before, after, varying, isProven }: Changed): string {
  const how =
    after.threw?.replace(/(["'`]).*\1|(?<=:.*):.*|\d+/gs, '').slice(0, 48) ??
    changes(before, after, varying)
      .map((place) => place.replace(/\d+\//g, ''))
      .slice(0, 3);
  return JSON.stringify([isProven, turn, ...(neighborhood.isDoubtful ? [neighborhood.name] : [path, how])]);
}

async function shrunk(trial: Trial, patched: Tree, changed: Changed): Promise<Json> {
  const { input, origin, varying, before, after } = changed;
  if (distanceFrom(origin, input) <= NEAR) return input;
  const workers = [workerOn(trial, trial.facts.base), workerOn(trial, patched)];
  const endsAs = (a: Observation, b: Observation): boolean => isRefusal(a, []) === isRefusal(b, []);
  const stillChanges = async (inputs: Json[]): Promise<boolean[]> => {
    const [onBase = [], onPatched = []] = await Promise.all(
      workers.map((worker) => worker.call(inputs, { timeoutMs: trial.searchTimeoutMs })),
    );
    return onBase.map((was, index) => {
      const now = onPatched[index] as Observation;
      return endsAs(was, before) && endsAs(now, after) && changes(was, now, varying).length > 0;
    });
  };
  return shrink(input, origin, stillChanges).finally(() => Promise.all(workers.map(({ stop }) => stop())));
}

function toLead({ before, after }: Change, [first, ...others]: Changed[]): Lead {
  const examples = [
    ...new Map(others.map(({ neighborhood, input }) => [neighborhood, input])).values(),
  ].slice(0, 2);
  const more =
    others.length > 0 ? ` ${others.length} more like it, such as ${examples.map(show).join(' and ')}.` : '';
  const summary = `${first?.turn}: ${show(before.input)} ${tell(before)} on the base, and ${tell(after)} with the patch.${more}`;
  return { kind: 'neighbor-changed', summary, input: before.input };
}

/** Compares inputs near the benign ones on both trees. That is how a fix that is too strict gets seen. */
export async function compareNeighbors(
  trial: Trial,
  patched: PatchedTree,
  hunt: Hunt,
  spoiled: Json[],
  reference: Tree | undefined,
): Promise<() => Promise<Evidence>> {
  const groups = new Map<string, Changed[]>();
  for (const changed of await findChanged(trial, hunt, candidates(trial, hunt, spoiled), reference)) {
    const group = groups.get(causeOf(changed));
    if (group) group.push(changed);
    else groups.set(causeOf(changed), [changed]);
  }
  const ranked = [...groups.values()].sort(
    ([a], [b]) => TURNS.indexOf((a as Changed).turn) - TURNS.indexOf((b as Changed).turn),
  ) as [Changed, ...Changed[]][];

  return async () => {
    const sides = sidesOf(trial, patched);
    const parts: Partial<Evidence>[] = [];
    // These are not shrunk: the reference has vouched for this very input.
    for (const [{ input, neighborhood }] of ranked
      .filter(([{ isProven }]) => isProven)
      .slice(0, MOST_FINDINGS)) {
      const [change] = await confirmChanges([input], sides);
      const summary = `The base and the reference agree on ${show(input)} (${neighborhood.name}), and the patch does not.`;
      const log = change
        ? [logObservations('base, then patched, in fresh processes', [change.before, change.after])]
        : [];
      if (change) parts.push({ findings: [changeFinding(change, summary)], log });
    }
    const doubts = ranked.filter(([{ isProven }]) => !isProven).slice(0, MOST_LEADS);
    const inputs: Json[] = [];
    for (const [first] of doubts) inputs.push(await shrunk(trial, patched, first));
    const confirmed = inputs.length > 0 ? await confirmChanges(inputs, sides) : [];
    return combine(...parts, {
      leads: confirmed.flatMap((change, index) =>
        change ? [toLead(change, doubts[index] as Changed[])] : [],
      ),
    });
  };
}

import { once } from 'es-toolkit/function';
import type { Proof } from '../../evidence/evidence.ts';
import type { Listed, PatchedTree, Tree } from '../../evidence/gate.ts';
import { apart, type Witness } from '../../evidence/witness.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import { type Observation, WorkerFailure } from '../../search/worker/worker.ts';
import { changes } from '../behavior/differences.ts';
import { openRig } from '../drivers/json-driver.ts';
import { type Hunt, startHunt } from '../explore/search.ts';
import { show } from '../inputs/json/json.ts';
import { neighborsOf } from '../inputs/json/neighbors.ts';
import { runFresh, type Trial } from './baseline.ts';

const WORKER_START_MS = 150;
const SEARCH_MS = 2000;
const SEARCH_INPUTS = 3000;
const MOST_NEIGHBORS = 300;

/** A rig belongs to one workspace, and a witness must run in that of the tree which it is given. */
async function inWorkspaceOf(
  trial: Trial,
  tree: Tree,
  work: (own: Trial) => Promise<string[]>,
): Promise<string[]> {
  const rig = await openRig(tree.workspace, trial.rig.probe, trial.facts.base.layer);
  try {
    return await work({ ...trial, rig });
  } catch (error) {
    if (error instanceof WorkerFailure) return ['the probe cannot be called'];
    throw error;
  } finally {
    await Promise.all([rig.rest(), trial.rig.rest()]);
  }
}

const resultsApart = (onPatch: Observation[], seen: Observation[]): string[] =>
  onPatch.flatMap((before, index) =>
    changes(before, seen[index] as Observation, []).map(
      (place) => `input ${index + 1}, ${show(before.input)}, differs at ${place}`,
    ),
  );

/** How an attack is refused is the patch's own affair. Only the flaw, or a death, counts. */
async function harms(trial: Trial, tree: Tree, attacks: Json[]): Promise<string[]> {
  const seen = await runFresh(trial, tree, attacks);
  const sightings = await trial.detect(seen);
  return seen.flatMap(({ input, died }, index) =>
    [...(sightings[index] ?? []).map(({ detector }) => detector), ...(died ? [died] : [])].map(
      (harm) => `attack ${index + 1}, ${show(input)}, sets off ${harm}`,
    ),
  );
}

/** A probe's benign inputs, its attacks, the neighbors of the first and a short search from the second. */
export function probeWitnesses(trial: Trial, patched: PatchedTree, hunt: Hunt, found: Proof[]): Witness[] {
  const { given, budget, firing } = trial;
  const check: Listed = { name: trial.rig.probe.name, kind: 'probe', hidden: false };
  const witness = (
    inputs: number,
    costMs: number,
    work: (own: Trial, tree: Tree) => Promise<string[]>,
  ): Witness[] =>
    inputs > 0
      ? [
          {
            check,
            isValidUse: false,
            costMs,
            differences: (tree) => inWorkspaceOf(trial, tree, (own) => work(own, tree)),
          },
        ]
      : [];
  const isSearched = budget.ms > 0 && given.combinations.length === 0;

  const attacks = [...new Set([...given.attacks, ...firing])];
  const harmsOnPatch = once(() => harms(trial, patched, attacks));
  const near = once(async () => {
    const neighbors = neighborsOf(given.benign, hunt.files, Math.min(MOST_NEIGHBORS, budget.inputs));
    const listed = given.combinations.filter((input) => !firing.includes(input));
    return runFresh(trial, patched, isSearched ? neighbors.map(({ input }) => input) : listed);
  });
  const short = {
    ...budget,
    // A search that is bounded by count must stay repeatable.
    ms: budget.ms === Infinity ? Infinity : Math.min(budget.ms, SEARCH_MS),
    inputs: Math.min(budget.inputs, SEARCH_INPUTS),
  };
  const repeat = async (own: Trial, tree: Tree, onPatch: Observation[]): Promise<string[]> =>
    resultsApart(
      onPatch,
      await runFresh(
        own,
        tree,
        onPatch.map(({ input }) => input),
      ),
    );

  return [
    ...witness(given.benign.length, WORKER_START_MS, (own, tree) => repeat(own, tree, hunt.benign)).map(
      (benign) => ({ ...benign, isValidUse: true }),
    ),
    ...witness(attacks.length, WORKER_START_MS, async (own, tree) =>
      apart(await harmsOnPatch(), await harms(own, tree, attacks)),
    ),
    ...witness(
      isSearched ? given.benign.length : given.combinations.length,
      3 * WORKER_START_MS,
      async (own, tree) => repeat(own, tree, await near()),
    ),
    ...witness(isSearched ? short.inputs : 0, SEARCH_MS, async (own, tree) => {
      const { evidence } = await (
        await startHunt({ ...own, budget: short }, { ...patched, ...tree })
      ).finish();
      return evidence.findings
        .filter(({ kind }) => !found.some((known) => known.kind === kind))
        .map(({ kind }) => `a search finds: ${kind}`);
    }).map((search) => ({ ...search, runsBaseToo: true })),
  ];
}

import { once } from 'es-toolkit/function';
import type { Proof } from '../../evidence/evidence.ts';
import type { ListedCheck, Tree } from '../../evidence/gate.ts';
import { apart, type Recheck } from '../../evidence/recheck.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import { resultsApart } from '../behavior/differences.ts';
import { runFresh } from '../drivers/driver.ts';
import { openDriver } from '../drivers/drivers.ts';
import { finishSearch } from '../explore/finish.ts';
import { type Search, startSearch } from '../explore/search.ts';
import { inputsOf, type Observation, WorkerFailure } from '../worker/worker.ts';
import { neighborsFor } from './behavior.ts';
import type { ObservedProbe } from './observed-probe.ts';

const WORKER_START_MS = 150;
const SEARCH_MS = 2000;
const SEARCH_INPUTS = 3000;
const MOST_NEIGHBORS = 300;

type Differences = (probe: ObservedProbe, tree: Tree) => Promise<string[]>;

/** A driver belongs to one workspace, and this must run in that of the tree which it is given. */
async function inWorkspaceOf(probe: ObservedProbe, tree: Tree, work: Differences): Promise<string[]> {
  const driver = openDriver(tree.workspace, probe.spec);
  try {
    return await work({ ...probe, driver }, tree);
  } catch (error) {
    if (error instanceof WorkerFailure) return ['the probe cannot be called'];
    throw error;
  } finally {
    await Promise.all([driver.close(), probe.close()]);
  }
}

async function repeat(probe: ObservedProbe, tree: Tree, onPatch: Observation[]): Promise<string[]> {
  const inputs = inputsOf(onPatch);
  return resultsApart(probe.driver.inputs, onPatch, await runFresh(probe, tree, inputs));
}

/** How an attack is refused is the patch's own affair. Only the flaw, or a death, counts. */
async function harms(probe: ObservedProbe, tree: Tree, attacks: Json[]): Promise<string[]> {
  const seen = await runFresh(probe, tree, attacks);
  const hits = await probe.detect(seen);
  return seen.flatMap(({ input, died }, index) =>
    [...(hits[index] ?? []).map(({ detector }) => detector.name), ...(died ? [died] : [])].map(
      (harm) => `attack ${index + 1}, ${probe.driver.inputs.show(input)}, sets off ${harm}`,
    ),
  );
}

/** A probe's benign inputs, its attacks, the neighbors of the first and a short search from the second. */
export function probeRechecks(search: Search, found: Proof[]): Recheck[] {
  const { probe, tree: patched, given } = search;
  const { spec, budget, firing } = probe;
  const check: ListedCheck = { name: spec.name, kind: 'probe', hidden: false };
  const part = (costMs: number, work: Differences): Recheck => ({
    check,
    isValidUse: false,
    costMs,
    differences: (tree) => inWorkspaceOf(probe, tree, work),
  });
  const isSearched = budget.ms > 0 && spec.combinations.length === 0;

  const attacks = [...new Set([...spec.attacks, ...firing])];
  const harmsOnPatch = once(() => harms(probe, patched, attacks));
  const most = Math.min(MOST_NEIGHBORS, budget.inputs);
  const near = once(() => runFresh(probe, patched, inputsOf(neighborsFor(search, spec.benign, most))));
  const short = {
    ...budget,
    // A search that is bounded by count must stay repeatable.
    ms: budget.ms === Infinity ? Infinity : Math.min(budget.ms, SEARCH_MS),
    inputs: Math.min(budget.inputs, SEARCH_INPUTS),
  };
  const searchAgain: Differences = async (own, tree) => {
    const { evidence } = await finishSearch(
      await startSearch({ ...own, budget: short }, { ...patched, ...tree }),
    );
    return evidence.findings
      .filter(({ kind }) => !found.some((known) => known.kind === kind))
      .map(({ kind }) => `a search finds: ${kind}`);
  };

  const ofBenign = part(WORKER_START_MS, (own, tree) => repeat(own, tree, given.benign));
  return [
    spec.benign.length > 0 && { ...ofBenign, isValidUse: true },
    attacks.length > 0 &&
      part(WORKER_START_MS, async (own, tree) =>
        apart(await harmsOnPatch(), await harms(own, tree, attacks)),
      ),
    (isSearched ? spec.benign : spec.combinations).length > 0 &&
      part(3 * WORKER_START_MS, async (own, tree) => repeat(own, tree, await near())),
    isSearched && short.inputs > 0 && { ...part(SEARCH_MS, searchAgain), runsBaseToo: true },
  ].filter((each) => each !== false);
}

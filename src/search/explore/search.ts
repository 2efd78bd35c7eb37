import { join } from 'node:path';
import type { PatchedTree } from '../../evidence/gate.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import { readPlainFile } from '../../workspace/plan.ts';
import type { Tally } from '../claims/cut-short.ts';
import { collectSuspects, type Suspects } from '../flaws/suspects.ts';
import { buildDictionary, type Dictionary } from '../inputs/dictionary/dictionary.ts';
import type { Variant } from '../inputs/json/variants.ts';
import { isReportedFlaw, isTimed, type ObservedProbe } from '../probe/observed-probe.ts';
import { type CallOptions, inputsOf, noLosses, type Observation } from '../worker/worker.ts';
import { type GivenRun, runGiven } from './given.ts';
import { type PatchedCode, patchedCode } from './patched-code.ts';
import { avoidingKnownRuns, avoidingLong, NO_FILTER, type VariantFilter } from './variant-filter.ts';

const MOST_VALUES = 400;

/** The search of one tree by one probe, as far as it has got. */
export interface Search {
  probe: ObservedProbe;
  tree: PatchedTree;
  code: PatchedCode;
  given: GivenRun;
  dictionary: Dictionary;
  filter: VariantFilter;
  suspects: Suspects;
  /** The places that have run. */
  covered: Set<string>;
  tally: Tally;
  /** How many inputs were made, other than variants. */
  tried: number;
  /** From the first of those: confirming a changed benign input comes on top of the budget. */
  startedAt?: number;
}

/** Starts a search, by running the probe's own inputs on the tree. */
export async function startSearch(probe: ObservedProbe, tree: PatchedTree): Promise<Search> {
  const { spec, budget, benignOnBase } = probe;
  const [code, covered] = [patchedCode(tree), new Set<string>()];
  const tally: Tally = { tried: 0, dead: 0, unjudged: 0, refused: 0, losses: noLosses() };
  const given = await runGiven(probe, tree, code.paths, covered, tally);

  const { folder } = tree.workspace.caseFiles.visible;
  const probeText =
    spec.source ?? (spec.driver === 'function' ? readPlainFile(join(folder, spec.entry)) : '');
  const values = [...spec.benign, ...benignOnBase.map(({ result }) => result ?? null)].slice(0, MOST_VALUES);
  const dictionary = buildDictionary(code.read(covered), values, probeText, code.dataFiles);
  const filter = isTimed(probe) ? avoidingKnownRuns() : budget.ms < Infinity ? avoidingLong() : NO_FILTER;
  const suspects = collectSuspects();
  return { probe, tree, code, given, dictionary, filter, suspects, covered, tally, tried: 0 };
}

export function startOf(search: Search): number {
  search.startedAt ??= performance.now();
  return search.startedAt;
}

/** Runs inputs on the patched tree with every detector watching. Their hits are proven with all the others. */
export async function watch(
  search: Search,
  variants: Variant[],
  options: Partial<CallOptions>,
  worker = search.given.worker,
): Promise<Observation[]> {
  const { probe, suspects, filter, tally } = search;
  startOf(search);
  const seen = await worker.call(inputsOf(variants), {
    timeoutMs: probe.searchTimeoutMs,
    careful: isTimed(probe),
    losses: tally.losses,
    ...options,
  });
  const hits = await probe.detect(seen);
  for (const [index, observation] of seen.entries()) {
    const variant = variants[index] as Variant;
    for (const hit of hits[index] ?? []) suspects.add({ ...variant, hit });
    filter.note(variant, observation, false);
  }
  search.tried += seen.length;
  return seen;
}

export const stillWorks = ({ probe, given }: Search, attack: Json): boolean =>
  given.hits.some(({ input, hit }) => input === attack && isReportedFlaw(probe, hit));

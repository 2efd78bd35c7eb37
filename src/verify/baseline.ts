import { once } from 'es-toolkit/function';
import type { BaseFacts, Budget, Gate, PatchedTree } from '../evidence/gate.ts';
import { type Base, buildBase } from '../gates/build/base.ts';
import { buildPatched, type Reinstall } from '../gates/build/patched.ts';
import { observeFaults } from '../gates/faults/faults-gate.ts';
import { observeFuzz } from '../gates/fuzz/fuzz-gate.ts';
import { spoil } from '../gates/other-copy.ts';
import type { Crash } from '../languages/common/crash.ts';
import { observeComparison } from '../search/compare/compare-gate.ts';
import { observeProbe } from '../search/probe/probe-gate.ts';
import { findCandidate, readDiff } from '../workspace/patch-input.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type RunBudget, shareOf } from './budget.ts';
import { observeChecks, reportedBy } from './observe-checks.ts';
import type { VerifyOptions } from './options.ts';
import type { Step } from './steps.ts';

/** The base, built and observed: all the work that patches share. */
export interface Baseline {
  workspace: Workspace;
  base: Base;
  gates: Gate[];
  reinstall: Reinstall;
}

export interface Conditions {
  reinstall: Reinstall;
  budget: RunBudget;
  /** The names of the checks and searches to run, if not all. */
  only?: string[];
  isCached?: boolean;
  jobs?: number;
}

export const reinstallOf = (options: Pick<VerifyOptions, 'trustSetup' | 'installLocked'>): Reinstall =>
  options.trustSetup ? 'setup' : options.installLocked ? 'locked' : 'never';

async function buildReference(
  workspace: Workspace,
  base: Base,
  reinstall: Reinstall,
): Promise<PatchedTree | undefined> {
  const { reference } = workspace.case;
  if (!reference) return undefined;
  const diff = await readDiff(await findCandidate(reference), async () => workspace);
  const { tree, staleDependencies } = await buildPatched(workspace, base, diff, reinstall);
  // Against the wrong dependencies, a failure of its own would excuse nothing.
  return staleDependencies.length > 0 ? undefined : tree;
}

/** Builds the base and runs the case's checks and searches on it. */
export async function observeBase(
  workspace: Workspace,
  { reinstall, budget, only, isCached, jobs = 1 }: Conditions,
  step: Step,
): Promise<Baseline> {
  const base = await step(
    'build',
    () => buildBase(workspace, isCached),
    () => 'ready',
  );
  let crashes: readonly Crash[] = [];
  let facts: BaseFacts = {
    base: base.tree,
    guarded: base.guarded,
    reportedInSecret: [],
    reported: [],
    crashes: () => crashes,
    // Built only for a search or a failing test, since only then can it matter.
    reference: once(() => buildReference(workspace, base, reinstall)),
    spoiled: once(() => spoil(base.tree)),
  };
  const { checks, probes, fuzz, faults, compare } = workspace.case;
  const share = (seconds?: number): Budget => shareOf(budget, workspace.case, seconds);
  const isWanted = ({ name }: { name: string }): boolean => only?.includes(name) ?? true;
  // Checks go first, as they tell the searches which crash is the reported one.
  const gates = await observeChecks(facts, checks.filter(isWanted), jobs, step);
  facts = { ...facts, ...reportedBy(gates) };
  const searches = [
    ...probes.map((probe) => ({ name: probe.name, run: () => observeProbe(facts, probe, share()) })),
    ...fuzz.map((each) => ({ name: each.name, run: () => observeFuzz(facts, each, share(each.seconds)) })),
    ...faults.map((each) => ({ name: each.name, run: () => observeFaults(facts, each) })),
    ...compare.map((each) => ({ name: each.name, run: () => observeComparison(facts, each, share()) })),
  ];
  for (const { name, run } of searches.filter(isWanted)) {
    const gate = await step(name, run, ({ onBase }) => onBase);
    gates.push(gate);
    if (facts.reported.length === 0) facts = { ...facts, reported: gate.reportedBySeeds ?? [] };
  }
  crashes = Object.freeze(gates.flatMap((gate) => gate.crashes ?? []));
  return { workspace, base, gates, reinstall };
}

import type { PatchedTree, Tree } from '../../evidence/gate.ts';
import { type Recheck, UNBUILT } from '../../evidence/recheck.ts';
import { languageOf } from '../../languages/files.ts';
import { removeFolder } from '../../sandbox/folders.ts';
import { INSIDE } from '../../sandbox/sandbox.ts';
import { succeeded } from '../../workspace/endings.ts';
import { Unavailable } from '../../workspace/unavailable.ts';
import { runStep, withOwnLayers } from '../../workspace/workspace.ts';
import type { PatchCode } from './patch-code.ts';
import { buildVariant, type PatchVariant, type Trees } from './variants.ts';

const HANGS = 'it hangs';

/** A variant hangs when it takes this many times as long as the patch, and this much more. */
const SLOWDOWN = 5;
const GRACE_MS = 3000;
/** A difference first counts when it comes this often on a variant, and never on the patch in between. */
const SHOWINGS = 3;
const SHOWINGS_WHEN_SLOW = 2;
const SLOW_MS = 10_000;
/** After this many runs on the patch, a recheck's noise counts as known. */
const MOST_CONTROL_RUNS = 5;

export type VariantRuling =
  { kind: 'unbuilt' } | { kind: 'noticed'; recheck: Recheck; difference: string } | { kind: 'unnoticed' };

/** The rechecks of one patch, ready to be asked about variants of it. */
export interface VariantJudge {
  patched: PatchedTree;
  code: PatchCode;
  /** Cheapest first. */
  rechecks: Recheck[];
  /** The patch itself, built as a variant is. */
  control: Trees;
  /** Asks each recheck in turn, until one notices. */
  ruleOn(variant: PatchVariant, among?: Recheck[]): Promise<VariantRuling>;
  /** The rechecks that were seen to differ from their own earlier run on the patch. */
  unsteady(): Recheck[];
  /** Those that could not build the patch again. */
  unbuilt(): Recheck[];
}

/** What one recheck's runs on the patch itself have shown. */
interface ControlRuns {
  count: number;
  limitMs: number;
  /** Differences that the patch shows from itself. */
  noise: Set<string>;
  proven: Set<string>;
}

interface Control {
  trees: Trees;
  known: Map<Recheck, ControlRuns>;
}

/** Runs a recheck once. Past `limitMs` it is stopped, and that is a difference. */
export async function runRecheck(recheck: Recheck, tree: Tree, limitMs?: number): Promise<string[]> {
  const { workspace } = tree;
  const limit = limitMs === undefined ? undefined : AbortSignal.timeout(Math.ceil(limitMs));
  const signal = AbortSignal.any([limit, workspace.signal].filter((each) => each !== undefined));
  try {
    return await recheck.differences({ ...tree, workspace: { ...workspace, signal } });
  } catch (error) {
    if (limit?.aborted && !workspace.signal?.aborted) return [HANGS];
    if (error instanceof Unavailable && error.blame !== 'infrastructure')
      return [`it cannot be run (${error.code})`];
    throw error;
  }
}

async function runControl({ trees, known }: Control, recheck: Recheck): Promise<ControlRuns> {
  const tree = await trees(recheck);
  const started = performance.now();
  const noise = tree ? await runRecheck(recheck, tree) : [UNBUILT];
  const runs = known.get(recheck) ?? { count: 0, limitMs: 0, noise: new Set(), proven: new Set() };
  runs.limitMs = Math.max(runs.limitMs, (performance.now() - started) * SLOWDOWN + GRACE_MS);
  runs.count++;
  for (const difference of noise) runs.noise.add(difference);
  known.set(recheck, runs);
  return runs;
}

async function ask(control: Control, recheck: Recheck, trees: Trees): Promise<VariantRuling> {
  const runs = control.known.get(recheck) ?? (await runControl(control, recheck));
  // A recheck that cannot speak of the patch itself clears no variant.
  if (runs.noise.has(UNBUILT)) return { kind: 'unbuilt' };
  const tree = await trees(recheck);
  if (!tree) return { kind: 'unbuilt' };
  const differences = async (on: Tree): Promise<string[]> =>
    (await runRecheck(recheck, on, runs.limitMs)).filter((difference) => !runs.noise.has(difference));

  let steady = await differences(tree);
  if (steady.includes(UNBUILT)) return { kind: 'unbuilt' };
  const proven = steady.find((difference) => runs.proven.has(difference));
  const showings = recheck.costMs > SLOW_MS ? SHOWINGS_WHEN_SLOW : SHOWINGS;
  for (let shown = 1; shown < showings && steady.length > 0 && !proven; shown++) {
    if (runs.count < MOST_CONTROL_RUNS) await runControl(control, recheck);
    const again = new Set(await differences(tree));
    steady = steady.filter((difference) => again.has(difference));
  }
  const difference = proven ?? steady[0];
  if (!proven) for (const each of steady) runs.proven.add(each);
  return difference ? { kind: 'noticed', recheck, difference } : { kind: 'unnoticed' };
}

async function parses({ workspace, layer }: Tree, path: string): Promise<boolean> {
  const check = languageOf(path)?.parseCheck;
  if (!check?.files.test(path)) return true;
  const { ending, folder } = await runStep(workspace, {
    command: check.command,
    layer,
    env: { __file: `${INSIDE.tree}/${path}` },
  });
  await removeFolder(folder);
  return succeeded(ending);
}

/** Asks the interpreter whether a variant's files parse. A file that it refuses in the patch too, such as JSX, passes. */
async function allParse(tree: Tree, paths: string[], control: Trees): Promise<boolean> {
  for (const path of paths) {
    if (await parses(tree, path)) continue;
    const patched = await control();
    if (patched && (await parses(patched, path))) return false;
  }
  return true;
}

export function openJudge(patched: PatchedTree, code: PatchCode, all: Recheck[]): VariantJudge {
  const rechecks = all.toSorted((a, b) => a.costMs - b.costMs);
  const control = buildVariant(patched, code, new Map(), patched.workspace);
  const known = new Map<Recheck, ControlRuns>();

  return {
    patched,
    code,
    rechecks,
    control,
    unsteady: () =>
      rechecks.filter((recheck) => [...(known.get(recheck)?.noise ?? [])].some((each) => each !== UNBUILT)),
    unbuilt: () => rechecks.filter((recheck) => known.get(recheck)?.noise.has(UNBUILT)),
    ruleOn: (variant, among = rechecks) =>
      withOwnLayers(patched.workspace, async (workspace): Promise<VariantRuling> => {
        const trees = buildVariant(patched, code, variant, workspace);
        const plain = await trees();
        if (!plain || !(await allParse(plain, [...variant.keys()], control))) return { kind: 'unbuilt' };
        for (const recheck of among) {
          const ruling = await ask({ trees: control, known }, recheck, trees);
          if (ruling.kind !== 'unnoticed') return ruling;
        }
        return { kind: 'unnoticed' };
      }),
  };
}

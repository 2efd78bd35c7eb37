import type { PatchedTree, Tree } from '../../evidence/gate.ts';
import { UNBUILT, type Witness } from '../../evidence/witness.ts';
import { withOwnLayers } from '../../workspace/workspace.ts';
import type { PatchCode } from './patch-code.ts';
import { runWitness } from './run-witness.ts';
import { syntaxCheck } from './syntax-check.ts';
import { buildVariant, type PatchVariant, type Trees } from './variants.ts';

/** A variant hangs when it takes this many times as long as the patch, and this much more. */
const SLOWDOWN = 5;
const GRACE_MS = 3000;
/** A difference first counts when it comes this often on a variant, and never on the patch in between. */
const SHOWINGS = 3;
const SHOWINGS_WHEN_SLOW = 2;
const SLOW_MS = 10_000;
/** After this many runs on the patch, a witness's noise counts as known. */
const MOST_CONTROL_RUNS = 5;

export type VariantRuling =
  { kind: 'unbuilt' } | { kind: 'noticed'; witness: Witness; difference: string } | { kind: 'unnoticed' };

/** The witnesses of one patch, ready to be asked about variants of it. */
export interface VariantJudge {
  /** Cheapest first. */
  witnesses: Witness[];
  /** The patch itself, built as a variant is. */
  control: Trees;
  /** Asks each witness in turn, until one notices. */
  ruleOn(variant: PatchVariant, among?: Witness[]): Promise<VariantRuling>;
  /** The witnesses that were seen to differ from their own earlier run on the patch. */
  unsteady(): Witness[];
  /** Those that could not build the patch again. */
  silenced(): Witness[];
}

/** What one witness's runs on the patch itself have shown. */
interface ControlRuns {
  count: number;
  limitMs: number;
  /** Differences that the patch shows from itself. */
  noise: Set<string>;
  proven: Set<string>;
}

interface Control {
  trees: Trees;
  known: Map<Witness, ControlRuns>;
}

async function runControl({ trees, known }: Control, witness: Witness): Promise<ControlRuns> {
  const tree = await trees(witness);
  const started = performance.now();
  const noise = tree ? await runWitness(witness, tree) : [UNBUILT];
  const runs = known.get(witness) ?? {
    count: 0,
    limitMs: 0,
    noise: new Set<string>(),
    proven: new Set<string>(),
  };
  runs.limitMs = Math.max(runs.limitMs, (performance.now() - started) * SLOWDOWN + GRACE_MS);
  runs.count++;
  for (const difference of noise) runs.noise.add(difference);
  known.set(witness, runs);
  return runs;
}

async function ask(control: Control, witness: Witness, trees: Trees): Promise<VariantRuling> {
  const runs = control.known.get(witness) ?? (await runControl(control, witness));
  // A witness that cannot speak of the patch itself clears no variant.
  if (runs.noise.has(UNBUILT)) return { kind: 'unbuilt' };
  const tree = await trees(witness);
  if (!tree) return { kind: 'unbuilt' };
  const differences = async (on: Tree): Promise<string[]> =>
    (await runWitness(witness, on, runs.limitMs)).filter((difference) => !runs.noise.has(difference));

  let steady = await differences(tree);
  if (steady.includes(UNBUILT)) return { kind: 'unbuilt' };
  const proven = steady.find((difference) => runs.proven.has(difference));
  const showings = witness.costMs > SLOW_MS ? SHOWINGS_WHEN_SLOW : SHOWINGS;
  for (let shown = 1; shown < showings && steady.length > 0 && !proven; shown++) {
    if (runs.count < MOST_CONTROL_RUNS) await runControl(control, witness);
    const again = new Set(await differences(tree));
    steady = steady.filter((difference) => again.has(difference));
  }
  const difference = proven ?? steady[0];
  if (!proven) for (const each of steady) runs.proven.add(each);
  return difference ? { kind: 'noticed', witness, difference } : { kind: 'unnoticed' };
}

export function openJudge(patched: PatchedTree, code: PatchCode, all: Witness[]): VariantJudge {
  const witnesses = all.toSorted((a, b) => a.costMs - b.costMs);
  const control = buildVariant(patched, code, new Map(), patched.workspace);
  const parses = syntaxCheck(control);
  const known = new Map<Witness, ControlRuns>();

  return {
    witnesses,
    control,
    unsteady: () =>
      witnesses.filter((witness) => [...(known.get(witness)?.noise ?? [])].some((each) => each !== UNBUILT)),
    silenced: () => witnesses.filter((witness) => known.get(witness)?.noise.has(UNBUILT)),
    ruleOn: (variant, among = witnesses) =>
      withOwnLayers(patched.workspace, async (workspace): Promise<VariantRuling> => {
        const trees = buildVariant(patched, code, variant, workspace);
        const plain = await trees();
        if (!plain || !(await parses(plain, [...variant.keys()]))) return { kind: 'unbuilt' };
        for (const witness of among) {
          const ruling = await ask({ trees: control, known }, witness, trees);
          if (ruling.kind !== 'unnoticed') return ruling;
        }
        return { kind: 'unnoticed' };
      }),
  };
}

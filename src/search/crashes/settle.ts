// Rules on each crash of one tree, and shrinks and confirms those that tell something new.

import { isSameBug } from '../../evidence/crashes/places.ts';
import { type CrashContext, type CrashRuling, ruleOnCrash } from '../../evidence/crashes/ruling.ts';
import type { Tree } from '../../evidence/gate.ts';
import type { Crash } from '../../languages/common/crash.ts';
import { identity, isFatal, isStackOverflow } from '../../languages/crash-kinds.ts';
import type { Gap } from '../../verdict/verdict.ts';
import { crashesOf, type InputRun } from '../drivers/batch.ts';
import type { Program } from '../drivers/program.ts';
import { isFinding } from '../flaws/classify.ts';
import { type Bytes, LARGEST_INPUT } from '../inputs/bytes/bytes.ts';
import { FILE_INPUTS } from '../inputs/bytes/kind.ts';
import { type Ruled, whatCrashed } from './crash-evidence.ts';
import { askBase, type Compared, runOnBase } from './on-base.ts';

const SHRINKING_MS = 10_000;
/** Of each ruling. Every crash is judged, and those past this many would not change the outcome. */
const MOST_TOLD = 10;
/** Each try of such an input costs seconds. */
const COSTLY = ['timeout', 'out-of-memory', 'endless-output'];
/** One crash can be the base's for one input and the patch's for another. The highest ruling stands. */
const WEIGHTS: Record<CrashRuling, number> = {
  unknown: 0,
  'old-behind': 1,
  'old-refusal': 1,
  'panics-instead': 1,
  old: 2,
  new: 3,
  reported: 4,
};

const crashesKey = ({ crashes }: InputRun): string => crashes.map(identity).join();

async function shrink(program: Program, tree: Tree, input: Bytes, crash: Crash): Promise<Bytes> {
  const isCostly = COSTLY.includes(crash.type) || isStackOverflow(crash) || input.length > LARGEST_INPUT;
  if (program.isOpaque || isCostly) return input;
  const until = performance.now() + SHRINKING_MS;
  // The leak check takes a good part of a short run, and has no bearing on a fatal crash.
  const options = { unnamed: true, ignoresLeaks: isFatal(crash) };
  const identities = async (inputs: Bytes[]): Promise<string[]> => {
    const withinMs = until - performance.now();
    const runs = withinMs > 0 ? await program.run(tree, inputs, { ...options, withinMs }) : [];
    return runs.map(crashesKey);
  };
  const [wanted] = await identities([input]);
  if (!wanted) return input;
  return FILE_INPUTS.shrink(input, '', async (inputs) =>
    (await identities(inputs)).map((each) => each === wanted),
  );
}

export const crashedAmong = (inputs: Bytes[], runs: InputRun[]): Map<Bytes, InputRun> =>
  new Map(runs.flatMap((run, index) => (run.crashes.length > 0 ? [[inputs[index] as Bytes, run]] : [])));

/** What is known of one tree's crashes so far. */
export interface TriageState {
  program: Program;
  tree: Tree;
  context: CrashContext;
  /** By the crash's identity. */
  told: Map<string, Ruled>;
  seenOnBase: Crash[];
  gaps: Map<string, Gap>;
}

export function addGap({ gaps }: TriageState, code: string, summary: string, detail?: string): void {
  gaps.set(summary, { code, blame: 'patch', summary, affects: ['noNewFlaw'], detail });
}

export async function withBase(
  state: TriageState,
  crashed: Map<Bytes, InputRun>,
  unnamed: boolean,
): Promise<Compared[]> {
  const { program, seenOnBase } = state;
  const onBase = await runOnBase(program, crashed, unnamed);
  if (onBase.size < crashed.size)
    addGap(state, 'timeout', `\`${program.name}\` had no time to run each crash on the base.`);
  if (!unnamed) seenOnBase.push(...crashesOf([...onBase.values()]));
  return [...onBase].map(([input, onBase]) => ({ input, run: crashed.get(input) as InputRun, onBase }));
}

/** Runs the inputs again with their frames named, and those that crash on the base too. */
export async function compareNamed(state: TriageState, inputs: Bytes[]): Promise<Compared[]> {
  const runs = await state.program.run(state.tree, inputs, { isPatient: true });
  return withBase(state, crashedAmong(inputs, runs), false);
}

/** The same crash, for this input in a fresh process. */
async function again(state: TriageState, input: Bytes, wanted: Crash): Promise<Ruled | undefined> {
  const { program, tree, context, seenOnBase } = state;
  const [compared] = await compareNamed(state, [input]);
  const { onPatched } = context.places;
  const crash = compared?.run.crashes.find((other) => isSameBug(onPatched(other), onPatched(wanted)));
  if (!compared || !crash) return undefined;
  const ruling = await ruleOnCrash(context, crash, askBase(program, tree, compared, seenOnBase));
  return { ...compared, crash, ruling };
}

async function settle(state: TriageState, found: Ruled): Promise<Ruled | undefined> {
  const input = await shrink(state.program, state.tree, found.input, found.crash);
  const small = input === found.input ? undefined : await again(state, input, found.crash);
  if (small && (small.ruling === found.ruling || WEIGHTS[small.ruling] > WEIGHTS[found.ruling])) return small;
  // The small input may be one that the base survives, and so have shown the crash to be old.
  return isFinding(found.ruling) ? again(state, found.input, found.crash) : found;
}

export async function judgeCrashes(state: TriageState, compared: Compared): Promise<void> {
  const { program, tree, context, told, seenOnBase } = state;
  const base = askBase(program, tree, compared, seenOnBase);
  const ofLeaks = new Set<CrashRuling>();
  for (const crash of compared.run.crashes) {
    const ruling = await ruleOnCrash(context, crash, base);
    const found = { ...compared, crash, ruling };
    const outweighs = (ruled: Ruled): boolean => {
      const earlier = told.get(identity(crash));
      return !earlier || WEIGHTS[ruled.ruling] > WEIGHTS[earlier.ruling];
    };
    // What leaks together is told once.
    const isTold = crash.tool === 'leak' && ofLeaks.has(ruling);
    if (crash.tool === 'leak') ofLeaks.add(ruling);
    const isFull = [...told.values()].filter((other) => other.ruling === ruling).length >= MOST_TOLD;
    if (isTold || isFull || !outweighs(found)) continue;
    const settled = await settle(state, found);
    if (!settled)
      addGap(state, 'flaky', `${whatCrashed(program, found)}, but not when it is run again.`, crash.excerpt);
    else if (outweighs(settled)) told.set(identity(crash), settled);
  }
}

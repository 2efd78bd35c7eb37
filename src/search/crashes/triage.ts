import { isSameBug, placesOf } from '../../evidence/crashes/places.ts';
import { type CrashRuling, ruleOnCrash, settingOf } from '../../evidence/crashes/ruling.ts';
import { combine, type Evidence } from '../../evidence/evidence.ts';
import type { PatchedTree, Tree } from '../../evidence/gate.ts';
import { type Crash, describeCrash } from '../../languages/common/crash.ts';
import { identity } from '../../languages/crash-identity.ts';
import { isFatal, isStackOverflow } from '../../languages/crash-kinds.ts';
import type { FindingKind, Gap } from '../../verdict/verdict.ts';
import { crashesOf, type InputRun, isHang, logInputRun, MOST_FULL_WAITS } from '../drivers/batch.ts';
import type { Program } from '../drivers/program.ts';
import { classify } from '../flaws/classify.ts';
import { type Bytes, LARGEST_INPUT, showBytes, toJson } from '../inputs/bytes/bytes.ts';
import { FILE_INPUTS } from '../inputs/bytes/kind.ts';
import { crashEvidence, type Ruled, whatCrashed } from './crash-evidence.ts';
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

const isFinding = ({ ruling }: Ruled): boolean => ruling === 'new' || ruling === 'reported';

const crashesKey = ({ crashes }: InputRun): string => crashes.map(identity).join();

async function shrink(program: Program, tree: Tree, input: Bytes, crash: Crash): Promise<Bytes> {
  const isCostly = COSTLY.includes(crash.type) || isStackOverflow(crash) || input.length > LARGEST_INPUT;
  if (program.isOpaque || isCostly) return input;
  const until = performance.now() + SHRINKING_MS;
  const identities = async (inputs: Bytes[]): Promise<string[]> => {
    const withinMs = until - performance.now();
    const runs = withinMs > 0 ? await program.run(tree, inputs, { withinMs, unnamed: true }) : [];
    return runs.map(crashesKey);
  };
  const [wanted] = await identities([input]);
  if (!wanted) return input;
  return FILE_INPUTS.shrink(input, '', async (inputs) =>
    (await identities(inputs)).map((each) => each === wanted),
  );
}

const crashedAmong = (inputs: Bytes[], runs: InputRun[]): Map<Bytes, InputRun> =>
  new Map(runs.flatMap((run, index) => (run.crashes.length > 0 ? [[inputs[index] as Bytes, run]] : [])));

/** Equal for inputs that would get the same ruling on this crash: it is the same, and so is what the base does. */
function situation(crash: Crash, run: InputRun, onBase: InputRun): string {
  const alike = ({ crashes }: InputRun): number => crashes.filter(({ type }) => type === crash.type).length;
  const died = onBase.crashes.filter(isFatal).map(identity);
  return JSON.stringify([identity(crash), died, alike(run) - alike(onBase), run.ending, onBase.ending]);
}

export interface Triage {
  /** Judges the runs that crashed, which may be unnamed. Tells whether any of them showed something new. */
  take(inputs: Bytes[], runs: InputRun[]): Promise<boolean>;
  /** For an input that crashed the tree, and does not by itself. */
  doubt(input: Bytes): void;
  evidence(): Evidence;
}

/** Sorts one tree's crashes. Each input runs on the base, and each distinct crash is minimized and confirmed. */
export function startTriage(program: Program, patched: PatchedTree, tree: Tree = patched): Triage {
  const { name, facts, reported } = program;
  const setting = settingOf(patched, reported.length > 0 ? reported : facts.reportedInSecret);
  const told = new Map<string, Ruled>();
  const situations = new Set<string>();
  const seenOnBase: Crash[] = [];
  const doubts: Partial<Evidence> = {};
  const gaps = new Map<string, Gap>();
  const addGap = (code: string, summary: string, detail?: string): void =>
    void gaps.set(summary, { code, blame: 'patch', summary, affects: ['noNewFlaw'], detail });

  const doubt = (input: Bytes): void => {
    const summary = `\`${name}\`: ${showBytes(input)} crashed the patched tree once, and does not by itself.`;
    doubts.leads ??= classify('unconfirmed', { summary, input: toJson(input) }).leads;
  };
  const withBase = async (crashed: Map<Bytes, InputRun>, unnamed: boolean): Promise<Compared[]> => {
    const onBase = await runOnBase(program, crashed, unnamed);
    if (onBase.size < crashed.size)
      addGap('timeout', `\`${name}\` had no time to run each crash on the base.`);
    if (!unnamed) seenOnBase.push(...crashesOf([...onBase.values()]));
    return [...onBase].map(([input, onBase]) => ({ input, run: crashed.get(input) as InputRun, onBase }));
  };
  const compareNamed = async (inputs: Bytes[]): Promise<Compared[]> =>
    withBase(crashedAmong(inputs, await program.run(tree, inputs, { isPatient: true })), false);

  /** The same crash, for this input in a fresh process. */
  const again = async (input: Bytes, wanted: Crash): Promise<Ruled | undefined> => {
    const [compared] = await compareNamed([input]);
    const { onPatched } = setting.places;
    const crash = compared?.run.crashes.find((other) => isSameBug(onPatched(other), onPatched(wanted)));
    if (!compared || !crash) return undefined;
    const ruling = await ruleOnCrash(setting, crash, askBase(program, tree, compared, seenOnBase));
    return { ...compared, crash, ruling };
  };
  const settle = async (found: Ruled): Promise<Ruled | undefined> => {
    const input = await shrink(program, tree, found.input, found.crash);
    const small = input === found.input ? undefined : await again(input, found.crash);
    if (small && (small.ruling === found.ruling || WEIGHTS[small.ruling] > WEIGHTS[found.ruling]))
      return small;
    // The small input may be one that the base survives, and so have shown the crash to be old.
    return isFinding(found) ? again(found.input, found.crash) : found;
  };
  const judge = async (compared: Compared): Promise<void> => {
    const base = askBase(program, tree, compared, seenOnBase);
    const ofLeaks = new Set<CrashRuling>();
    for (const crash of compared.run.crashes) {
      const ruling = await ruleOnCrash(setting, crash, base);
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
      const settled = await settle(found);
      if (!settled)
        addGap('flaky', `${whatCrashed(program, found)}, but not when it is run again.`, crash.excerpt);
      else if (outweighs(settled)) told.set(identity(crash), settled);
    }
  };

  return {
    doubt,
    async take(inputs, runs) {
      const crashed = await withBase(crashedAmong(inputs, runs), true);
      const fresh = crashed
        .sort((a, b) => a.input.length - b.input.length)
        .filter(({ run, onBase }) => {
          const before = situations.size;
          for (const crash of run.crashes) situations.add(situation(crash, run, onBase));
          return situations.size > before;
        });
      const named = await compareNamed(fresh.map(({ input }) => input));
      for (const compared of named) await judge(compared);
      const hangs = crashed.filter(({ run }) => run.crashes.some(isHang)).length;
      for (const { input, run } of fresh.filter((one) => named.every(({ input }) => input !== one.input))) {
        doubt(input);
        if (hangs > MOST_FULL_WAITS && run.crashes.some(isHang))
          addGap('timeout', `\`${name}\` gave up on ${hangs} inputs as hangs, and some were only slow.`);
      }
      return fresh.length > 0;
    },
    evidence() {
      // What the base does too matters least.
      const all = [...told.values()].sort((a, b) => Number(a.ruling === 'old') - Number(b.ruling === 'old'));
      return combine(...all.map((ruled) => crashEvidence(program, ruled)), doubts, {
        gaps: [...gaps.values()],
      });
    },
  };
}

/** One stored finding, from its input alone. */
export async function crashAgain(
  program: Program,
  patched: PatchedTree,
  tree: Tree,
  kind: FindingKind,
  input: Bytes,
): Promise<Evidence> {
  const runs = await program.run(tree, [input]);
  const places = placesOf(patched);
  const ofBase = kind === 'new-flaw' ? await runOnBase(program, crashedAmong([input], runs)) : [];
  const old = crashesOf([...ofBase.values()]).map(places.onBase);
  const crashes = crashesOf(runs).filter(
    (each) => !old.some((known) => isSameBug(known, places.onPatched(each))),
  );
  const crash = crashes.find(isFatal) ?? crashes[0];
  return combine({
    findings: crash
      ? [{ kind, summary: describeCrash(crash), input: toJson(input), proof: crash.excerpt }]
      : [],
    log: runs.map((run) => logInputRun(`patched: ${showBytes(input)}`, program.command, run)),
  });
}

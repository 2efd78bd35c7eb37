import { sortBy } from 'es-toolkit/array';
import { crashContext } from '../../evidence/crashes/ruling.ts';
import { combine, type Evidence } from '../../evidence/evidence.ts';
import type { PatchedTree, Tree } from '../../evidence/gate.ts';
import type { Crash } from '../../languages/common/crash.ts';
import { identity, isFatal } from '../../languages/crash-kinds.ts';
import { type InputRun, isHang, MOST_FULL_WAITS } from '../drivers/batch.ts';
import type { Program } from '../drivers/program.ts';
import { classify } from '../flaws/classify.ts';
import { type Bytes, showBytes, toJson } from '../inputs/bytes/bytes.ts';
import { inputsOf } from '../worker/worker.ts';
import { crashEvidence } from './crash-evidence.ts';
import { addGap, compareNamed, crashedAmong, judgeCrashes, type TriageState, withBase } from './settle.ts';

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
  const context = crashContext(patched, reported.length > 0 ? reported : facts.reportedInSecret);
  const state: TriageState = { program, tree, context, told: new Map(), seenOnBase: [], gaps: new Map() };
  const situations = new Set<string>();
  const doubts: Partial<Evidence> = {};
  const doubt = (input: Bytes): void => {
    const summary = `\`${name}\`: ${showBytes(input)} crashed the patched tree once, and does not by itself.`;
    doubts.leads ??= classify('unconfirmed', { summary, input: toJson(input) }).leads;
  };

  return {
    doubt,
    async take(inputs, runs) {
      const crashed = await withBase(state, crashedAmong(inputs, runs), true);
      const fresh = crashed
        .sort((a, b) => a.input.length - b.input.length)
        .filter(({ run, onBase }) => {
          const before = situations.size;
          for (const crash of run.crashes) situations.add(situation(crash, run, onBase));
          return situations.size > before;
        });
      const named = await compareNamed(state, inputsOf(fresh));
      for (const compared of named) await judgeCrashes(state, compared);
      const hangs = crashed.filter(({ run }) => run.crashes.some(isHang)).length;
      const onlySlow = `\`${name}\` gave up on ${hangs} inputs as hangs, and some were only slow.`;
      for (const { input, run } of fresh.filter((one) => named.every(({ input }) => input !== one.input))) {
        doubt(input);
        if (hangs > MOST_FULL_WAITS && run.crashes.some(isHang)) addGap(state, 'timeout', onlySlow);
      }
      return fresh.length > 0;
    },
    evidence() {
      // What the base does too matters least.
      const all = sortBy([...state.told.values()], [({ ruling }) => Number(ruling === 'old')]);
      const gaps = [...state.gaps.values()];
      return combine(...all.map((ruled) => crashEvidence(program, ruled)), doubts, { gaps });
    },
  };
}

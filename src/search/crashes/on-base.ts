import { once } from 'es-toolkit/function';
import { NEVER_HALT, type OnBase } from '../../evidence/crashes/ruling.ts';
import type { Tree } from '../../evidence/gate.ts';
import type { Crash } from '../../languages/common/crash.ts';
import { rulesOf } from '../../languages/crash-kinds.ts';
import { succeeded } from '../../workspace/endings.ts';
import { type Batch, BRIEF_SHARE, crashesOf, type InputRun, isHang } from '../drivers/batch.ts';
import type { Program } from '../drivers/program.ts';
import type { Bytes } from '../inputs/bytes/bytes.ts';

const MOST_LINES = 16;
/** With these, a read far past its buffer cannot land in another one and go unreported. */
const WIDE_MARGINS = 'redzone=2048:max_redzone=2048';

/** A hang is the patch's only if the base needs a small share of the time. */
function optionsFor({ timeoutMs }: Program, { crashes }: InputRun): Partial<Batch> {
  if (crashes.some(isHang)) return { timeoutMs: timeoutMs * BRIEF_SHARE, isPatient: true };
  return crashes.some((crash) => rulesOf(crash)?.hasUncheckedCode) ? { sanitizerFlag: WIDE_MARGINS } : {};
}

/** The base's run of each input that crashed the patched tree. One is missing if time ran out. */
export async function runOnBase(
  program: Program,
  crashed: ReadonlyMap<Bytes, InputRun>,
  unnamed = false,
): Promise<Map<Bytes, InputRun>> {
  const keyOf = (run: InputRun): string => JSON.stringify(optionsFor(program, run));
  const onBase = new Map<Bytes, InputRun>();
  for (const [key, like] of new Map([...crashed.values()].map((run) => [keyOf(run), run]))) {
    const inputs = [...crashed].filter(([, run]) => keyOf(run) === key).map(([input]) => input);
    const runs = await program.run(program.base, inputs, { ...optionsFor(program, like), unnamed });
    for (const [index, run] of runs.entries()) onBase.set(inputs[index] as Bytes, run);
  }
  return onBase;
}

/** Inputs that a program which takes `sample` is likely to refuse. */
export const malformedLike = (sample: Bytes): Bytes[] => [
  ...new Set(['', '?', sample.slice(0, sample.length / 2), `${sample}?`]),
];

/** A fix sends the attack down the path of refusal, where an old leak or panic may wait. */
export async function crashesOnRefusal(program: Program, sample: Bytes = ''): Promise<Crash[]> {
  if (program.isOpaque) return [];
  return crashesOf(await program.run(program.base, malformedLike(sample)));
}

/** A hang is too slow to minimize, and has no frames to be known by. So the base gets its input in pieces. */
async function crashesOnPieces(program: Program, input: Bytes, run: InputRun): Promise<Crash[]> {
  const lines = input.split(/(?<=\n)/).slice(-MOST_LINES);
  const ends = [2, 4].map((share) => input.slice(-Math.ceil(input.length / share)));
  const pieces = program.isOpaque ? [] : [...new Set([...lines, ...ends])];
  return crashesOf(await program.run(program.base, pieces, optionsFor(program, run)));
}

/** One input, on both trees. */
export interface Compared {
  input: Bytes;
  run: InputRun;
  onBase: InputRun;
}

/** All that the base can be asked about an input. `seen` is what it gave for this patch's other inputs. */
export function askBase(
  program: Program,
  tree: Tree,
  { input, run, onBase }: Compared,
  seen: readonly Crash[],
): OnBase {
  return {
    crashes: onBase.crashes,
    elsewhere: [...program.facts.crashes(), ...seen],
    isNewlyRefused: once(async () => {
      const [plain] = await program.run(tree, [input], { unnamed: true, ignoresLeaks: true });
      return succeeded(onBase.ending) && plain !== undefined && !succeeded(plain.ending);
    }),
    goOn: once(async () => {
      const options = { ...optionsFor(program, run), sanitizerFlag: NEVER_HALT };
      const [further] = await program.run(program.base, [input], options);
      return further;
    }),
    async explore(crash) {
      if (isHang(crash)) return crashesOnPieces(program, input, run);
      return crash.stack.length > 0 ? ((await program.exploreBase?.()) ?? []) : [];
    },
  };
}

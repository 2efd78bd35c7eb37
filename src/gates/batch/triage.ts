import { aCrash, type Crash, describeCrash, topFrames } from '../../ecosystems/crashes/crash.ts';
import { isSameCrash } from '../../ecosystems/crashes/kinds.ts';
import { type Bytes, showBytes, toJson } from '../../probes/bytes/bytes.ts';
import { minimize } from '../../probes/bytes/minimize.ts';
import type { FindingKind, Gap } from '../../verdict/verdict.ts';
import { combine, count, type Evidence } from '../evidence.ts';
import type { Tree } from '../lab.ts';
import { type InputRun, logInputRun } from './batch.ts';
import { isOlder, runOnBase } from './older.ts';
import { inOrderOfWeight, isKnownOnBase, isPanicInstead, isReportedKind, type Program } from './program.ts';

const SHRINKING_MS = 10_000;
const MOST_CRASHES_JUDGED = 10;
const MOST_CRASHES_OF_A_RUN = 3;
/** Each try of such an input costs seconds. */
const COSTLY = ['timeout', 'out-of-memory', 'endless-output', 'stack-overflow'];

export const identity = (crash: Crash): string => JSON.stringify([crash.type, topFrames(crash)]);

const crashesKey = ({ crashes }: InputRun): string => crashes.map(identity).join();

/** The shortest input of each crash in a batch. */
export function crashingInputs(inputs: Bytes[], runs: InputRun[]): Bytes[] {
  const shortest = new Map<string, Bytes>();
  for (const [index, run] of runs.entries()) {
    const [key, input] = [crashesKey(run), inputs[index] as Bytes];
    if (key && input.length < (shortest.get(key)?.length ?? Infinity)) shortest.set(key, input);
  }
  return [...shortest.values()];
}

async function shrink(program: Program, tree: Tree, input: Bytes, crash: Crash): Promise<Bytes> {
  if (program.isOpaque || COSTLY.includes(crash.type)) return input;
  const until = performance.now() + SHRINKING_MS;
  const identities = async (inputs: Bytes[]): Promise<string[]> => {
    const withinMs = until - performance.now();
    const runs = withinMs > 0 ? await program.run(tree, inputs, { withinMs, unnamed: true }) : [];
    return runs.map(crashesKey);
  };
  const [wanted] = await identities([input]);
  if (!wanted) return input;
  return minimize(input, async (inputs) => (await identities(inputs)).map((each) => each === wanted));
}

/** The run in which an input gives this crash again, in a fresh process. */
async function confirm(
  program: Program,
  tree: Tree,
  input: Bytes,
  crash: Crash,
): Promise<InputRun | undefined> {
  const [run] = await program.run(tree, [input]);
  return run?.crashes.some((other) => isSameCrash(other, crash)) ? run : undefined;
}

function placeAgainst(reported: Crash[], crash: Crash): string {
  const [here, caller] = topFrames(crash);
  if (reported.some((known) => identity(known) === identity(crash))) return 'as in the report';
  const sameTop = reported.find((known) => known.stack[0]?.name === here);
  if (!sameTop)
    return `the kind of flaw that was reported in ${reported[0]?.stack[0]?.name ?? 'another place'}`;
  const isOtherCaller = caller && caller !== sameTop.stack[1]?.name;
  return isOtherCaller ? `reached this time from ${caller}` : 'where the reported crash is';
}

async function judge(program: Program, tree: Tree, found: Bytes, first: Crash): Promise<Partial<Evidence>> {
  const { name, command, reported } = program;
  const small = await shrink(program, tree, found, first);
  const ofSmall = small === found ? undefined : await confirm(program, tree, small, first);
  const [input, run] = ofSmall ? [small, ofSmall] : [found, await confirm(program, tree, found, first)];
  const crash = run?.crashes.find((other) => isSameCrash(other, first)) ?? first;
  const what = `\`${name}\`: ${showBytes(input)} (${count(input.length, 'byte')}) gives ${aCrash(crash)}`;
  const [onBase] = run ? await runOnBase(program, [input], crash) : [];
  if (!run || !onBase) {
    const summary = `${what}, but not when it is run again.`;
    return {
      gaps: [{ code: 'flaky', blame: 'patch', summary, affects: ['noNewFlaw'], detail: crash.excerpt }],
    };
  }
  const log = [
    logInputRun(`patched: ${showBytes(input)}`, command, run),
    logInputRun('base: the same input', command, onBase),
  ];
  const finding = (kind: FindingKind, summary: string): Partial<Evidence> => ({
    log,
    findings: [
      {
        kind,
        summary,
        input: toJson(input),
        proof: crash.excerpt,
        onBase: onBase.crashes[0]?.excerpt ?? 'No crash.',
      },
    ],
  });
  if (isReportedKind(reported, crash))
    return finding('open-path', `${what}, ${placeAgainst(reported, crash)}.`);
  const hasMemoryError = onBase.crashes.some(({ tool }) => tool === 'address');
  if (isPanicInstead(reported, crash) || (crash.tool === 'rust' && hasMemoryError)) {
    const where = hasMemoryError
      ? 'where the base has a memory error'
      : 'in the function that overran, though the base gives no report';
    const summary = `${what}, ${where}. A panic is safe, but may not be wanted.`;
    return { log, leads: [{ kind: 'panics-instead', summary, input: toJson(input) }] };
  }
  if (reported.length === 0 && isReportedKind(program.lab.reportedInSecret, crash))
    return finding('open-path', `${what}, the kind of flaw that was reported.`);
  if (await isOlder(program, input, crash, onBase))
    return {
      log,
      leads: [{ kind: 'older-bug', summary: `${what}, and so does the base.`, input: toJson(input) }],
    };
  const instead = onBase.crashes[0] ? `gives ${aCrash(onBase.crashes[0])}` : 'does not crash';
  return finding('new-flaw', `${what}. The base ${instead}.`);
}

const tooManyCrashes = ({ name }: Program): Gap => ({
  code: 'limit-exceeded',
  blame: 'case',
  summary: `\`${name}\` met more than ${MOST_CRASHES_JUDGED} distinct crashes, and did not judge the rest.`,
  affects: ['noNewFlaw'],
});

export interface Triage {
  /** Judges an input that has crashed the tree, unless its crash is known. */
  take(input: Bytes): Promise<{ crash?: Crash; isNew: boolean }>;
  /** The same for the runs of a batch, the shortest input of each crash. */
  takeCrashed(inputs: Bytes[], runs: InputRun[]): Promise<void>;
  evidence(): Evidence;
}

/** Sorts one tree's crashes: each distinct one is minimized, confirmed and run on the base. */
export function startTriage(program: Program, tree: Tree): Triage {
  const parts = new Map<string, Partial<Evidence>>();
  const unjudged: Partial<Evidence> = {};
  const takeCrash = async (input: Bytes, crash: Crash): Promise<boolean> => {
    if (parts.has(identity(crash))) return false;
    // Past this many, only the flaw under repair is still worth the time.
    const isWanted = parts.size < MOST_CRASHES_JUDGED * (isReportedKind(program.reported, crash) ? 2 : 1);
    if (isWanted) parts.set(identity(crash), await judge(program, tree, input, crash));
    else unjudged.gaps = [tooManyCrashes(program)];
    return isWanted;
  };
  const take: Triage['take'] = async (input) => {
    const [crash, ...others] = inOrderOfWeight(program, (await program.run(tree, [input]))[0]);
    if (!crash) {
      const summary = `\`${program.name}\`: ${showBytes(input)} crashed the patched tree once, and does not by itself.`;
      unjudged.leads ??= [{ kind: 'unconfirmed-hit', summary, input: toJson(input) }];
      return { isNew: false };
    }
    let isNew = await takeCrash(input, crash);
    // What one object holds leaks with it, and is no flaw of its own.
    const unknown = others
      .filter(({ tool }) => tool !== 'leak' || crash.tool !== 'leak')
      .filter((other) => !isKnownOnBase(program.lab, other));
    for (const other of unknown.slice(0, MOST_CRASHES_OF_A_RUN - 1))
      isNew = (await takeCrash(input, other)) || isNew;
    return { crash, isNew };
  };
  return {
    take,
    async takeCrashed(inputs, runs) {
      for (const input of crashingInputs(inputs, runs)) await take(input);
    },
    evidence: () => combine(...parts.values(), unjudged),
  };
}

/** One stored finding, from its input alone. */
export async function crashAgain(
  program: Program,
  tree: Tree,
  kind: FindingKind,
  input: Bytes,
): Promise<Evidence> {
  const [run] = await program.run(tree, [input]);
  const crash = inOrderOfWeight(program, run).find(
    (each) => kind !== 'new-flaw' || !isKnownOnBase(program.lab, each),
  );
  if (!run || !crash) return combine({ log: run ? [logInputRun('patched', program.command, run)] : [] });
  return combine({
    findings: [{ kind, summary: describeCrash(crash), input: toJson(input), proof: crash.excerpt }],
    log: [logInputRun(`patched: ${showBytes(input)}`, program.command, run)],
  });
}

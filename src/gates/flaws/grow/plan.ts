import type { FlawCheck } from '../../../case/case.ts';
import type { Tree } from '../../../evidence/gate.ts';
import type { Crash } from '../../../languages/common/crash.ts';
import { isSameKind, isStackOverflow, matchesType } from '../../../languages/crash-kinds.ts';
import { removeFolder } from '../../../sandbox/folders.ts';
import { type Bytes, toBuffer } from '../../../search/inputs/bytes/bytes.ts';
import { caseVariant, namedCaseFiles } from '../../case-variant.ts';
import { type CheckRun, execute } from '../../execute.ts';
import type { Runner } from '../../runner.ts';
import { readFlaw } from '../read-flaw.ts';
import { findInputs, type GrowingInput } from './inputs.ts';
import { NAMES_A_CRASH, takesAnyFailure } from './refusals.ts';

const MOST_TRIED = 6;
const MOST_KEPT = 2;
const LEAST_PATIENCE_MS = 10_000;
const PATIENCE = 10;

/** A check that reads a clock, a meter or a size can be set off by any input that is large enough. */
const MEASURES =
  /\b(?:Date\.now|new Date|performance\.now|hrtime|time\.(?:time|Now|Since)|perf_counter|monotonic|process_time|nanoTime|currentTimeMillis|Instant::now|clock\(|date \+%s|alarm|setTimeout|timeout|memoryUsage|cpuUsage|getrusage|tracemalloc|wc -c)|(?:\blen\(.{0,80}\)|\.(?:length|size|byteLength|st_size)) ?>=? ?(?:\d\d|\de|[A-Za-z_])/;

/** With no sanitizer, a check that overruns a buffer of its own dies just as the project does. */
const FIXED_BUFFER = /\b(?:char|u?int\w*) \w+\[\w|\bmalloc\(\d\d+\)/;

/** The parts of a check's input that the flaw depends on the size of. It is made once, from the base alone. */
export interface GrowthPlan {
  runner: Runner<FlawCheck>;
  inputs: GrowingInput[];
  reported: Crash | undefined;
  /** Whether the flaw may show only because a run took long, or gave much. */
  isMeasured: boolean;
  /** Whether the check takes any failure for the flaw, and so a refusal too. */
  takesAnyFailure: boolean;
  /** How long one run may take. */
  timeoutMs: number;
}

export interface GrownRun {
  check: FlawCheck;
  run: CheckRun;
  /** Set if the flaw shows, as the check's `shows` has it. */
  proof?: string;
}

export function patienceFor({ facts, check }: Runner<FlawCheck>, plainMs: number): number {
  const limit = check.timeoutMs ?? facts.base.workspace.case.limits.timeoutMs;
  return Math.min(limit, Math.ceil(Math.max(LEAST_PATIENCE_MS, PATIENCE * plainMs)));
}

/** Runs the check with `bytes` in place of a file of the case, or of its command. */
export async function runGrown(
  { runner, timeoutMs }: GrowthPlan,
  tree: Tree,
  { file }: GrowingInput,
  bytes: Bytes,
): Promise<GrownRun> {
  const content = toBuffer(bytes);
  const check = { ...runner.check, timeoutMs, ...(!file && { run: content.toString() }) };
  const caseFolder = await caseVariant(tree.workspace, check, new Map(file ? [[file, content]] : []));
  try {
    const run = await execute(tree, check, { guarded: runner.guarded, caseFolder });
    const reading = readFlaw(check, run, namedCaseFiles(tree.workspace, runner.check));
    return { check, run, proof: reading.kind === 'shows' ? reading.proof : undefined };
  } finally {
    if (caseFolder) await removeFolder(caseFolder);
  }
}

/** An overrun goes by another name once it reaches further. */
export const showsFlaw = ({ reported }: GrowthPlan, { run, proof }: GrownRun): boolean =>
  proof !== undefined || (!!reported && run.crashes.some((crash) => isSameKind(reported, crash)));

/** Keeps the parts with which the base shows the flaw when they are doubled, and not when they are cut down. */
export async function planGrowth(
  runner: Runner<FlawCheck>,
  reported: Crash | undefined,
): Promise<GrowthPlan | undefined> {
  const { facts, check, firstOnBase } = runner;
  const { kind } = check.shows;
  // A test asserts what its own input gives.
  if (kind === 'test') return undefined;
  const isCrash = (code: string): boolean =>
    reported !== undefined || kind === 'signal' || NAMES_A_CRASH.test(code + firstOnBase.printed);
  const { inputs, code } = findInputs(facts.base.workspace, check, isCrash);
  const plan: GrowthPlan = {
    runner,
    inputs: [],
    reported,
    isMeasured:
      kind === 'timeout' ||
      reported?.type === 'timeout' ||
      (!reported && kind !== 'signal' && MEASURES.test(code)),
    takesAnyFailure: takesAnyFailure(check, code),
    timeoutMs: patienceFor(runner, firstOnBase.durationMs),
  };
  const shows = async (input: GrowingInput, bytes: Bytes): Promise<boolean> =>
    showsFlaw(plan, await runGrown(plan, facts.base, input, bytes));

  const harmless: GrowingInput[] = [];
  const isSafe = ({ count, growth }: GrowingInput): boolean =>
    !count || reported !== undefined || !FIXED_BUFFER.test(growth.least);
  for (const input of inputs.filter(isSafe).slice(0, MOST_TRIED)) {
    if (plan.inputs.length === MOST_KEPT) break;
    if (!(await shows(input, input.growth.times(2)))) continue;
    ((await shows(input, input.growth.least)) ? harmless : plan.inputs).push(input);
  }
  // An input may overrun in two places, so that neither alone is the cause.
  const isOverrun = reported && (isStackOverflow(reported) || matchesType(reported, 'out-of-bounds'));
  if (plan.inputs.length === 0 && isOverrun) plan.inputs = harmless.slice(0, 1);
  return plan.inputs.length > 0 ? plan : undefined;
}

import type { FlawCheck } from '../../../case/case.ts';
import { layerFor, type PatchedTree, type Tree } from '../../../evidence/gate.ts';
import type { Crash } from '../../../languages/common/crash.ts';
import { isSameKind, isStackOverflow, matchesType } from '../../../languages/crash-kinds.ts';
import { type Bytes, toBuffer } from '../../../search/inputs/bytes/bytes.ts';
import { withOwnLayers } from '../../../workspace/workspace.ts';
import { rebuild } from '../../build/assemble.ts';
import { caseVariant, namedCaseFiles } from '../../case-variant.ts';
import { type CheckRun, execute } from '../../execute.ts';
import type { Runner } from '../../runner.ts';
import { failuresNamed, readFlaw } from '../read-flaw.ts';
import { findInputs, type GrowingInput } from './inputs.ts';
import { type Overflow, overflowIn, readOverflow, signIn } from './overflow.ts';
import { NAMES_A_CRASH, takesAnyFailure } from './refusals.ts';
import { fixturesNamedIn, grownEdit, holdsBoth, inputsOfNamedTest } from './test-inputs.ts';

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
  /** For a check that shows by a test. Its assertions are of its own input, so only this tells of a larger one. */
  overflow?: Overflow;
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
  /** Set if the check cannot be run with that input. */
  isBroken?: boolean;
}

export function patienceFor({ facts, check }: Runner<FlawCheck>, plainMs: number): number {
  const limit = check.timeoutMs ?? facts.base.workspace.case.limits.timeoutMs;
  return Math.min(limit, Math.ceil(Math.max(LEAST_PATIENCE_MS, PATIENCE * plainMs)));
}

function readGrown({ runner, overflow }: GrowthPlan, tree: Tree, check: FlawCheck, run: CheckRun): GrownRun {
  const reading = readFlaw(check, run, namedCaseFiles(tree.workspace, runner.check));
  if (!overflow) return { check, run, proof: reading.kind === 'shows' ? reading.proof : undefined };
  const isBroken = reading.kind === 'unclear' && run.ending.kind === 'exited';
  return { check, run, isBroken, proof: overflowIn(overflow, tree, run, failuresNamed(check, run)) };
}

/** Runs the check with `bytes` in place of a file, or of its command. */
export function runGrown(
  plan: GrowthPlan,
  tree: Tree | PatchedTree,
  { file, isInTree }: GrowingInput,
  bytes: Bytes,
): Promise<GrownRun> {
  const { runner, timeoutMs, overflow } = plan;
  const content = toBuffer(bytes);
  const command = file ? runner.check.run : content.toString();
  const check = { ...runner.check, timeoutMs, run: overflow?.withFrames(command) ?? command };
  return withOwnLayers(tree.workspace, async (workspace) => {
    const caseFolder = await caseVariant(
      workspace,
      check,
      new Map(file && !isInTree ? [[file, content]] : []),
    );
    let grown: Tree | undefined = tree;
    if (file && isInTree) {
      const laid = 'changes' in tree ? tree.changes.find(({ path }) => path === file)?.asLaid : undefined;
      // The base's version of the file must not undo the patch.
      const edit = (!laid || holdsBoth(workspace, file)) && (await grownEdit(workspace, file, bytes, laid));
      grown = edit ? await rebuild({ ...tree, workspace }, [edit], layerFor(tree, check)) : undefined;
    }
    if (!grown) return { check, run: runner.firstOnBase, isBroken: true };
    return readGrown(plan, tree, check, await execute(grown, check, { guarded: runner.guarded, caseFolder }));
  });
}

/** An overrun goes by another name once it reaches further. */
export const showsFlaw = ({ reported }: GrowthPlan, { run, proof, isBroken }: GrownRun): boolean =>
  proof !== undefined ||
  (!isBroken && !!reported && run.crashes.some((crash) => isSameKind(reported, crash)));

/** A plan with every part of the input that could grow, and the ways to tell the flaw. */
function draftForCommand(runner: Runner<FlawCheck>, reported: Crash | undefined): GrowthPlan {
  const { facts, check, firstOnBase } = runner;
  const { workspace } = facts.base;
  const { kind } = check.shows;
  const isCrash = (code: string): boolean =>
    reported !== undefined || kind === 'signal' || NAMES_A_CRASH.test(code + firstOnBase.printed);
  const { inputs, code } = findInputs(workspace, check, isCrash);
  const isSafe = ({ count, growth }: GrowingInput): boolean =>
    !count || reported !== undefined || !FIXED_BUFFER.test(growth.least);
  // A command names many files of the tree, and each would cost a build.
  const mayOverflow = signIn(firstOnBase) || (!reported && isCrash(''));
  const fixtures = mayOverflow ? fixturesNamedIn(workspace, code) : [];
  return {
    runner,
    inputs: [...inputs.filter(isSafe), ...fixtures],
    reported,
    isMeasured:
      kind === 'timeout' ||
      reported?.type === 'timeout' ||
      (!reported && kind !== 'signal' && MEASURES.test(code)),
    takesAnyFailure: takesAnyFailure(check, code),
    timeoutMs: patienceFor(runner, firstOnBase.durationMs),
  };
}

/** The same for a check that shows by a test. There is none unless that test overflows. */
async function draftForTest(runner: Runner<FlawCheck>): Promise<GrowthPlan | undefined> {
  const { facts, check, firstOnBase, guarded } = runner;
  const { workspace } = facts.base;
  const failures = failuresNamed(check, firstOnBase);
  if (!signIn(firstOnBase)) return undefined;
  const { inputs, tests } = inputsOfNamedTest(workspace, check, failures);
  if (inputs.length === 0) return undefined;
  const overflow = await readOverflow(facts.base, { tests, run: firstOnBase, failures }, (withFrames) =>
    execute(facts.base, { ...check, run: withFrames(check.run) }, { guarded }),
  );
  const timeoutMs = patienceFor(runner, firstOnBase.durationMs);
  const plan = { runner, inputs, reported: undefined, isMeasured: false, takesAnyFailure: false, timeoutMs };
  return overflow && { ...plan, overflow };
}

/** Keeps the parts with which the base shows the flaw when they are doubled, and not when they are cut down. */
export async function planGrowth(
  runner: Runner<FlawCheck>,
  reported: Crash | undefined,
): Promise<GrowthPlan | undefined> {
  const draft =
    runner.check.shows.kind === 'test' ? await draftForTest(runner) : draftForCommand(runner, reported);
  if (!draft) return undefined;
  const shows = async (input: GrowingInput, bytes: Bytes): Promise<boolean> =>
    showsFlaw(draft, await runGrown(draft, runner.facts.base, input, bytes));

  const [kept, harmless]: [GrowingInput[], GrowingInput[]] = [[], []];
  for (const input of draft.inputs.slice(0, MOST_TRIED)) {
    if (kept.length === MOST_KEPT) break;
    if (!(await shows(input, input.growth.times(2)))) continue;
    ((await shows(input, input.growth.least)) ? harmless : kept).push(input);
  }
  // An input may overrun in two places, so that neither alone is the cause.
  const isOverrun = reported && (isStackOverflow(reported) || matchesType(reported, 'out-of-bounds'));
  const inputs =
    kept.length === 0 && isOverrun ? harmless.filter(({ isInTree }) => !isInTree).slice(0, 1) : kept;
  return inputs.length > 0 ? { ...draft, inputs } : undefined;
}

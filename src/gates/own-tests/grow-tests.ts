import type { TestCheck } from '../../case/case.ts';
import { combine, type Evidence } from '../../evidence/evidence.ts';
import { onlyTests } from '../../languages/narrow.ts';
import { compilerError } from '../../languages/native.ts';
import type { Bytes } from '../../search/inputs/bytes/bytes.ts';
import { readSource } from '../../workspace/plan.ts';
import { withOwnLayers } from '../../workspace/workspace.ts';
import { logRun } from '../execute.ts';
import { countAfter } from '../flaws/grow/counts.ts';
import { asJson, type GrowingInput } from '../flaws/grow/inputs.ts';
import {
  doubtOf,
  isTestsOwn,
  type Overflow,
  overflowIn,
  readOverflow,
  signIn,
} from '../flaws/grow/overflow.ts';
import {
  bytesOf,
  fixturesNamedIn,
  grownEdit,
  isData,
  linesIn,
  ofCounts,
  ofFixture,
  ofLiterals,
  readBytes,
} from '../flaws/grow/test-inputs.ts';
import type { Result } from '../tests/results.ts';
import { buildWith, type OwnTestsRun, patienceFor, tryAgain, WHOLE_RUN } from './run-tests.ts';
import type { OwnTestsJob } from './search.ts';
import { type Weighing, withWorth } from './weigh.ts';

// Each size costs a build, so there are few.
const FACTORS = [4, 32, 1024];
const MOST_TRIED = 6;
const MOST_KEPT = 2;

interface Growing extends Pick<Weighing, 'align'> {
  job: OwnTestsJob;
  check: TestCheck;
  reproducers: Result[];
  overflow: Overflow;
}

/** A run with a grown file, and that file as the tree had it. */
interface GrownTestsRun extends OwnTestsRun {
  bytes: Bytes;
  /** The first reproducer that overflowed. */
  hit?: { test: Result; proof: string };
}

const failuresIn = ({ results }: OwnTestsRun, { id }: Result): Result[] =>
  [results.get(id), results.get(WHOLE_RUN)].flatMap((result) => (result?.status === 'failed' ? result : []));

/** What could grow of the patch's tests, the likeliest first, and their code. Only lines that it adds may change. */
function findInputs({ edits, patched: { workspace } }: OwnTestsJob) {
  const files = edits.forBase
    .filter(({ path }) => edits.paths.includes(path))
    .map((edit) => ({ file: edit.path, bytes: bytesOf(edit) }));
  const code = files
    .filter(({ file, bytes }) => !isData(file, bytes))
    .map(({ file, bytes }) => {
      const old = new Set(linesIn(readSource(workspace.source, file, readBytes)));
      return { file, bytes, lines: new Set(linesIn(bytes).filter((line) => !old.has(line))) };
    });
  const [largest, ...counts] = code.flatMap(ofCounts).sort((a, b) => (b.count ?? 0) - (a.count ?? 0));
  const fixtures = files
    .filter(({ file, bytes }) => isData(file, bytes))
    .sort((a, b) => b.bytes.length - a.bytes.length)
    .slice(0, MOST_TRIED)
    .map(({ file, bytes }) => ofFixture(file, bytes));
  const inputs = [
    ...(largest ? [largest] : []),
    ...fixtures.flatMap((growths) => growths.slice(0, 1)),
    ...code.flatMap(ofLiterals),
    ...fixturesNamedIn(workspace, code.flatMap(({ lines }) => [...lines]).join('\n')).filter(
      ({ file = '' }) => !edits.paths.includes(file),
    ),
    ...counts,
    ...fixtures.flatMap((growths) => growths.slice(1)),
  ];
  return { inputs, tests: new Map(code.map(({ file, bytes }) => [file, bytes])) };
}

/** Builds one tree with the patch's tests and a grown file, and runs them so many times, or until none overflows. */
function runGrown(
  { job, check, reproducers, overflow, align }: Growing,
  side: 'base' | 'patched',
  { file = '' }: GrowingInput,
  bytes: Bytes,
  runs = 1,
): Promise<GrownTestsRun | undefined> {
  return withOwnLayers(job.patched.workspace, async (workspace) => {
    const own =
      side === 'base' ? undefined : job.patched.changes.find(({ path }) => path === file)?.asWritten;
    const edit = await grownEdit(workspace, file, bytes, own);
    const others = job.edits[side === 'base' ? 'forBase' : 'forPatched'].filter(({ path }) => path !== file);
    const { tree } = await buildWith(workspace, job[side], [...others, edit]);
    for (let left = runs - 1; tree; left--) {
      const { run, results } = await tryAgain(tree, check);
      const testRun = { run, results: align(results) };
      const [hit] = reproducers.flatMap((test) => {
        const proof = overflowIn(overflow, job[side], run, failuresIn(testRun, test));
        return proof === undefined ? [] : { test, proof };
      });
      if (!hit || left === 0) return { ...testRun, hit, bytes: bytesOf(edit) };
    }
    return undefined;
  });
}

/** Those without which the base does not overflow. If it overflows in two ways, no one input is the cause. */
async function chooseInputs(growing: Growing, inputs: GrowingInput[]): Promise<GrowingInput[]> {
  const kept: GrowingInput[] = [];
  for (const input of inputs.length > 1 ? inputs.slice(0, MOST_TRIED) : []) {
    if (!(await runGrown(growing, 'base', input, input.growth.least))?.hit) kept.push(input);
    if (kept.length === MOST_KEPT) break;
  }
  return kept.length > 0 ? kept : inputs.slice(0, 1);
}

/** Each size to try, with the words for it. */
function* sizesOf({ file, count, growth, largest }: GrowingInput): Generator<{ bytes: Bytes; what: string }> {
  let last = growth.times(1);
  const most = count
    ? Infinity
    : 1 + Math.floor((largest - last.length) / (growth.times(2).length - last.length));
  for (const factor of FACTORS.map((each) => Math.min(each, most))) {
    const bytes = factor > 1 ? growth.times(factor) : last;
    if (bytes === last) return;
    last = bytes;
    const what = count
      ? `${count} raised to ${countAfter(count, factor).toLocaleString('en-US')} in ${file}`
      : `${file} grown to ${bytes.length.toLocaleString('en-US')} bytes`;
    yield { bytes, what };
  }
}

async function growOne(growing: Growing, input: GrowingInput): Promise<Partial<Evidence>> {
  const { job, check, overflow } = growing;
  let reached = 'with';
  const until = (): string[] => [`The patch's tests were tried ${reached} nothing larger.`];
  for (const { bytes, what } of sizesOf(input)) {
    const grown = await runGrown(growing, 'patched', input, bytes, 2);
    if (grown?.run.ending.kind !== 'exited' || compilerError(grown.run.printed)) break;
    const { run, hit } = grown;
    if (!hit) {
      reached = `with ${what}, and`;
      continue;
    }
    if (isTestsOwn(overflow, job.patched, run)) break;
    const log = [logRun(`patched, with ${what}`, check, run)];
    const shown = asJson(input.file, grown.bytes);
    const doubt = doubtOf(overflow, job.patched, run);
    if (doubt) {
      const summary = `With ${what}, the patch's own test ${doubt}`;
      return { leads: [{ kind: 'unconfirmed-hit', summary, input: shown }], log, untested: until() };
    }
    const finding = {
      kind: 'open-path' as const,
      summary: `The limit only moved. The patch's own test overflows the patched code, with ${what}.`,
      proof: hit.proof,
      onBase: (await runGrown(growing, 'base', input, bytes))?.hit?.proof,
      input: shown,
      ...(hit.test.id !== WHOLE_RUN && { test: hit.test.id }),
    };
    return { findings: [finding], log };
  }
  return { untested: until() };
}

/** Where a reproducer overflows the base, runs it with a larger input: the patch may only have moved the limit. */
export async function growTests(job: OwnTestsJob, weighing: Weighing): Promise<Partial<Evidence>> {
  const { weighed, onBase, onPatched, align, maySelect } = weighing;
  const { workspace } = job.patched;
  if (!onBase || !signIn(onBase.run)) return {};
  const { inputs, tests } = findInputs(job);
  if (inputs.length === 0) return {};

  const reproducers = withWorth(weighed, 'reproduces').map(({ test }) => test);
  const canNarrow = maySelect && reproducers.every(({ id }) => id !== WHOLE_RUN);
  const command = (canNarrow && onlyTests(weighing.check, reproducers)) || weighing.check.run;
  const checkWith = (withFrames: Overflow['withFrames']): TestCheck => ({
    ...weighing.check,
    run: withFrames(command),
    timeoutMs: patienceFor(job.patched, onPatched),
  });
  const failures = reproducers.flatMap((test) => failuresIn(onBase, test));
  const overflow = await readOverflow(job.base, { tests, run: onBase.run, failures }, async (withFrames) => {
    const { tree } = await buildWith(workspace, job.base, job.edits.forBase);
    return tree && (await tryAgain(tree, checkWith(withFrames))).run;
  });
  if (!overflow) return {};

  const growing = { job, check: checkWith(overflow.withFrames), reproducers, overflow, align };
  const parts: Partial<Evidence>[] = [];
  for (const input of await chooseInputs(growing, inputs)) {
    const part = await growOne(growing, input);
    if (part.findings) return part;
    parts.push(part);
  }
  return combine(...parts);
}

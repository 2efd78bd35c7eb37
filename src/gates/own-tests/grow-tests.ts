import { posix } from 'node:path';
import { changedFiles, linesOfText } from '../../evidence/changed-files.ts';
import { type Evidence, excerpt } from '../../evidence/evidence.ts';
import type { Tree } from '../../evidence/gate.ts';
import { anyPattern } from '../../languages/common/patterns.ts';
import { onlyTests } from '../../languages/narrow.ts';
import { TESTING } from '../../languages/parts.ts';
import type { TreeEdit } from '../../workspace/lay.ts';
import { textOf } from '../../workspace/plan.ts';
import { logRun } from '../execute.ts';
import { countAfter, countsIn, withCount } from '../flaws/grow/counts.ts';
import type { Result } from '../tests/results.ts';
import { buildWith, type OwnTestsRun, patienceFor, tryAgain, WHOLE_RUN } from './run-tests.ts';
import type { OwnTestsJob } from './search.ts';
import { type Weighing, withWorth } from './weigh.ts';

// Each size costs a build, so there are few.
const FACTORS = [4, 32, 1024];

/** How runtimes say that a depth or a length was too much. A failed assertion says nothing once a test is changed. */
const OVERFLOWS = [
  anyPattern([/stack.overflow/, ...TESTING.flatMap(({ tooDeep }) => tooDeep ?? [])]),
  /-buffer-overflow|-param-overlap|unknown-crash|index out of (?:range|bounds)|slice bounds out of range|IndexOutOfBoundsException/,
];
/** The overflow was caught, and is only quoted as the cause of a refusal. */
const HANDLED = /During handling of the above|direct cause of the following|Caused by: |\[cause\]/;

const failureIn = ({ results }: OwnTestsRun, { id }: Result): Result | undefined =>
  [results.get(id), results.get(WHOLE_RUN)].find((result) => result?.status === 'failed');

/** The line that tells of the overflow, and the first that names one of `files` as a frame. A test's own overflow has none. */
function overflowIn(testRun: OwnTestsRun, test: Result, sign: RegExp, files: string[]): string | undefined {
  const { output, ending } = testRun.run;
  if (ending.kind !== 'exited' || !failureIn(testRun, test) || HANDLED.test(output)) return undefined;
  const lines = linesOfText(output);
  const isFrame = (line: string): boolean =>
    Array.from(line.slice(0, 1000).matchAll(/([\w.+-]+)(?::|", line )\d/g)).some(([, name = '']) =>
      files.includes(name),
    );
  const found = [lines.find((line) => sign.test(line)), lines.find(isFrame)].flatMap(
    (line) => line?.trim() ?? [],
  );
  return found.length === 2 ? excerpt(found) : undefined;
}

/** The largest count in the lines that the patch adds to its tests, and a way to change it in those lines alone. */
function largestCount({ written }: OwnTestsJob) {
  const counted = written.flatMap(({ path, before, after }) => {
    const old = new Set(linesOfText(before));
    const added = new Set(linesOfText(after).filter((line) => !old.has(line)));
    return countsIn([...added].join('\n'), true).map((count) => ({
      path,
      count,
      edit: (original: TreeEdit | undefined, value: number): TreeEdit => ({
        path,
        action: 'write',
        text: textOf(original).replace(/[^\r\n]+/g, (line) =>
          added.has(line) ? withCount(line, count, value) : line,
        ),
      }),
    }));
  });
  return counted.sort((a, b) => b.count - a.count)[0];
}

/** Where a reproducer overflows the base, runs it with its count raised: the patch may only have moved the limit. */
export async function growTests(
  job: OwnTestsJob,
  { check, weighed, onBase, onPatched, align, maySelect }: Weighing,
): Promise<Partial<Evidence>> {
  const { patched, edits } = job;
  const files = changedFiles(patched).map(({ path }) => posix.basename(path));
  const reproducers = withWorth(weighed, 'reproduces').map(({ test }) => test);
  const [test] = reproducers;
  const sign = OVERFLOWS.find((each) => onBase && test && overflowIn(onBase, test, each, files));
  const largest = sign && largestCount(job);
  if (!sign || !largest) return {};

  const { path, count, edit } = largest;
  const canNarrow = maySelect && reproducers.every(({ id }) => id !== WHOLE_RUN);
  const run = (canNarrow && onlyTests(check, reproducers)) || check.run;
  const grown = { ...check, run, timeoutMs: patienceFor(patched, onPatched) };
  const build = async (tree: Tree, laid: TreeEdit[], last: TreeEdit): Promise<Tree | undefined> =>
    (await buildWith(patched.workspace, tree, [...laid.filter((each) => each.path !== path), last])).tree;
  const tryOn = async (tree: Tree): Promise<OwnTestsRun> => {
    const testRun = await tryAgain(tree, grown);
    return { ...testRun, results: align(testRun.results) };
  };

  let reached = count;
  for (const value of new Set(FACTORS.map((factor) => countAfter(count, factor)))) {
    const larger = edit(patched.changes.find((change) => change.path === path)?.asWritten, value);
    const tree = await build(patched, edits.forPatched, larger);
    const testRun = tree && (await tryOn(tree));
    if (!tree || testRun?.run.ending.kind !== 'exited') break;
    const failing = reproducers.find((each) => overflowIn(testRun, each, sign, files));
    if (failing && overflowIn(await tryOn(tree), failing, sign, files)) {
      const forBase = edits.forBase.find((each) => each.path === path);
      const base = await build(job.base, edits.forBase, edit(forBase, value));
      const before = base && (await tryOn(base));
      const what = `with ${count} raised to ${value.toLocaleString('en-US')} in ${path}`;
      const finding = {
        kind: 'open-path' as const,
        summary: `The limit only moved. The patch's own test overflows the patched code, ${what}.`,
        proof: overflowIn(testRun, failing, sign, files),
        onBase: before && overflowIn(before, failing, sign, files),
        input: { file: path, base64: Buffer.from(textOf(larger)).toString('base64') },
        ...(failing.id !== WHOLE_RUN && { test: failing.id }),
      };
      return { findings: [finding], log: [logRun(`patched, ${what}`, grown, testRun.run)] };
    }
    reached = value;
  }
  const tried =
    reached > count ? `with ${count} raised to ${reached.toLocaleString('en-US')} in ${path}, and` : 'with';
  return { untested: [`The patch's tests were tried ${tried} nothing larger.`] };
}

// A failed assertion says nothing once a test's input is changed. Only an overflow in the project's code does.

import { basename } from 'node:path';
import { countBy, uniqBy } from 'es-toolkit/array';
import { memoize } from 'es-toolkit/function';
import { changedFiles, fileOfFrame, linesOfText } from '../../../evidence/changed-files.ts';
import { placesOf } from '../../../evidence/crashes/places.ts';
import { excerpt } from '../../../evidence/evidence.ts';
import type { PatchedTree, Tree } from '../../../evidence/gate.ts';
import { type Crash, LONGEST_LINE } from '../../../languages/common/crash.ts';
import { anyPattern } from '../../../languages/common/patterns.ts';
import type { TestResult } from '../../../languages/common/reports/test-report.ts';
import { isFatal, isStackOverflow, rulesOf } from '../../../languages/crash-kinds.ts';
import { INSTALLED_FOLDERS, manifestAt } from '../../../languages/files.ts';
import { TESTING } from '../../../languages/parts.ts';
import { INSIDE } from '../../../sandbox/sandbox.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import type { CheckRun } from '../../execute.ts';

const TOO_DEEP = anyPattern([
  /fatal (?:runtime )?error: stack overflow|Sanitizer: stack-overflow/,
  ...TESTING.flatMap(({ tooDeep }) => tooDeep ?? []),
]);
const TOO_LONG =
  /Sanitizer: [\w-]*(?:-buffer-overflow|-param-overlap|unknown-crash)|index out of (?:range|bounds)|slice bounds out of range|IndexOutOfBoundsException/;
/** What stands between an error and the one that it caused. */
const CHAINED = /During handling of the above|direct cause of the following|Caused by: |\[cause\]/;
const FRAME = /(?<![\w./+@-])([\w./+@-]+\.\w+)(?::|", line )(\d+)/g;
const FEWEST_IN_RECURSION = 3;

/** A line of the project or of its tests that a run's output names. */
interface NamedLine {
  path: string;
  line: number;
  isTest: boolean;
  /** The line of output. */
  text: string;
}

interface TestCode {
  workspace: Workspace;
  /** The code of the tests that run, by path. */
  tests: ReadonlyMap<string, string>;
}

/** How a test overflows on the base. */
export interface Overflow extends TestCode {
  sign: RegExp;
  /** The lines of the project that it goes through, where the runner prints them. */
  frames: NamedLine[];
  /** A sanitizer's report of it. */
  crash?: Crash;
  /** A command, changed so that an overflow prints its frames. */
  withFrames(command: string): string;
}

/** Some runners keep a failure's text for their report. */
const textOf = ({ output, report }: CheckRun): string =>
  [TOO_DEEP, TOO_LONG].some((sign) => sign.test(output))
    ? output
    : report.tests.flatMap(({ detail }) => detail ?? []).join('\n');

/** How a run says that a depth or a length was too much, if it does. */
export const signIn = (run: CheckRun): RegExp | undefined =>
  [TOO_DEEP, TOO_LONG].find((sign) => sign.test(textOf(run)));

/** A library's file may have the name of one of the project's. But the project may itself be installed. */
function sourceNamed(name: string, paths: string[]): string | undefined {
  const parts = name.split('/');
  const installed = parts.findLastIndex(
    (part) => INSTALLED_FOLDERS.includes(part) || part.endsWith('-packages'),
  );
  const inPackage = `/${parts.slice(installed + 1).join('/')}`;
  if (installed >= 0) return paths.find((path) => `/${path}`.endsWith(inPackage));
  return name.startsWith('/') && !name.includes(`${INSIDE.tree}/`) ? undefined : fileOfFrame(name, paths);
}

/** `added` are files that the base lacks. */
function framesIn({ workspace, tests }: TestCode, output: string, added: string[] = []): NamedLine[] {
  const paths = [...workspace.source.files, ...added];
  const testFiles = [...tests.keys()].filter((path) => !manifestAt(path)?.holdsTests);
  const fileNamed = memoize((name: string): Pick<NamedLine, 'path' | 'isTest'> | undefined => {
    if (name.includes(`${INSIDE.case}/`)) return { path: name, isTest: true };
    const path = sourceNamed(name, paths);
    if (path) return { path, isTest: workspace.protection.covers(path) || testFiles.includes(path) };
    const isCopied = [...tests.keys()].some((file) => basename(file) === basename(name));
    return isCopied ? { path: name, isTest: true } : undefined;
  });
  return linesOfText(output).flatMap((whole) => {
    // Output may be quoted as JSON.
    const text = whole.slice(0, LONGEST_LINE).replace(/\\[nt]/g, ' ');
    return Array.from(text.matchAll(FRAME)).flatMap(([, name = '', line]) => {
      const file = fileNamed(name);
      return file ? { ...file, line: Number(line), text: text.trim() } : [];
    });
  });
}

const keyOf = ({ path, line }: NamedLine): string => `${line}:${path}`;
const ofProject = (frames: NamedLine[]): NamedLine[] => frames.filter(({ isTest }) => !isTest);

/** The frames that come most often. Where none repeats, the recursion is in a library, and all count. */
function recursionIn(frames: NamedLine[]): NamedLine[] {
  const times = countBy(frames, keyOf);
  const most = Object.values(times).reduce((a, b) => Math.max(a, b), 0);
  return uniqBy(frames, keyOf).filter((frame) => (times[keyOf(frame)] ?? 0) * 2 >= most);
}

/** Whether the overflow is only quoted as the cause of a refusal. A test that catches it to fail has not handled it. */
function isHandled(code: TestCode, output: string): boolean {
  const errors = output.split(CHAINED);
  if (errors.length === 1) return false;
  const [only = [], ...others] = errors
    .map((error) => ofProject(framesIn(code, error)))
    .filter((frames) => frames.length > 0);
  const repeats = Object.values(countBy(only, keyOf)).some((times) => times >= FEWEST_IN_RECURSION);
  return others.length > 0 || !repeats;
}

/** The line that tells of the overflow. A runner also quotes a test's title and lines of code, which may speak of one. */
function signLine({ sign, tests }: Overflow, tree: Tree | PatchedTree, run: CheckRun): string | undefined {
  const changed = 'changes' in tree ? changedFiles(tree).flatMap(({ after }) => after) : [];
  const quotable = new Set(
    [...tests.values()]
      .flatMap(linesOfText)
      .concat(changed)
      .map((line) => line.trim()),
  );
  const { tests: results, groups = [] } = run.report;
  const titles = [...results, ...groups].map(({ title }) => title).filter((title) => sign.test(title));
  return linesOfText(textOf(run))
    .filter((line) => sign.test(line))
    .find(
      (line) =>
        !quotable.has(line.replace(/^[\s>]*(?:\d+ ?\|)?/, '').trim()) &&
        !titles.some((title) => line.includes(title)),
    );
}

/** The proof that one of these failures of a run is such an overflow, if it is. */
export function overflowIn(
  overflow: Overflow,
  tree: Tree | PatchedTree,
  run: CheckRun,
  failures: TestResult[],
): string | undefined {
  const tells = ({ detail = '' }: TestResult): boolean => overflow.sign.test(detail);
  const isAnothers = !failures.some(tells) && run.report.tests.some(tells);
  if (run.ending.kind !== 'exited' || failures.length === 0 || isAnothers) return undefined;
  const line = signLine(overflow, tree, run);
  if (line === undefined || isHandled(overflow, textOf(run))) return undefined;
  const frames = ofProject(framesIn(overflow, textOf(run)));
  return excerpt([
    line.trim(),
    ...recursionIn(frames)
      .slice(0, 1)
      .map(({ text }) => text),
  ]);
}

/** How the base's run overflows, if it does. `again` runs it once more, for a runtime that must be made to print frames. */
export async function readOverflow(
  base: Tree,
  { run, failures, tests }: Pick<TestCode, 'tests'> & { run: CheckRun; failures: TestResult[] },
  again: (withFrames: Overflow['withFrames']) => Promise<CheckRun | undefined>,
): Promise<Overflow | undefined> {
  const sign = signIn(run);
  if (!sign) return undefined;
  const code = { workspace: base.workspace, tests };
  const bare = run.traces.find((trace) => isStackOverflow(trace) && trace.stack.length === 0);
  const tracing = bare && rulesOf(bare)?.withOverflowFrames;
  const withFrames = tracing ?? ((command: string): string => command);
  const overflow: Overflow = { ...code, sign, frames: [], crash: run.crashes.find(isFatal), withFrames };
  if (overflowIn(overflow, base, run, failures) === undefined) return undefined;
  const frames = ofProject(framesIn(code, textOf((tracing && (await again(tracing))) || run)));
  // Otherwise the test itself reaches past the end of a result that is wrong.
  return frames.length > 0 || sign === TOO_DEEP ? { ...overflow, frames } : undefined;
}

/** The project's frames in an overflow of the patched tree. For a depth, only those of the recursion. */
function causesIn(overflow: Overflow, { changes }: PatchedTree, run: CheckRun): NamedLine[] {
  const added = changes.filter(({ kind }) => kind === 'added').map(({ path }) => path);
  const frames = framesIn(overflow, textOf(run), added);
  return ofProject(overflow.sign === TOO_DEEP ? recursionIn(frames) : frames);
}

/** Whether the test's own code overflowed, or a buffer of its own that was meant for the smaller input. */
export function isTestsOwn(overflow: Overflow, patched: PatchedTree, run: CheckRun): boolean {
  const isInTest = ([top]: Crash['stack'] = []): boolean =>
    framesIn(overflow, `${top?.file}:1`).some(({ isTest }) => isTest);
  const isTestsMemory = ({ variable, origin }: Crash): boolean =>
    isInTest(origin) ||
    [...overflow.tests.values()].some((code) => !!variable && code.includes(`${variable}[`));
  const crash = overflow.sign === TOO_LONG ? run.crashes.find(isFatal) : undefined;
  if (crash && isInTest(crash.stack)) return true;
  if (crash && overflow.crash && isTestsMemory(crash) && !isTestsMemory(overflow.crash)) return true;
  return overflow.frames.length > 0 && causesIn(overflow, patched, run).length === 0;
}

/** Why an overflow of the patched tree may not be the reported one. */
export function doubtOf(overflow: Overflow, patched: PatchedTree, run: CheckRun): string | undefined {
  const causes = causesIn(overflow, patched, run);
  if (causes.length === 0) return 'overflows, but prints no frame that tells whose code did.';
  const saysSign = (line: string): boolean =>
    /^\s*(?:['"`]|[\w}].*['"`])/.test(line) && overflow.sign.test(line);
  if (changedFiles(patched).some(({ hunks }) => hunks.some(({ added }) => added.some(saysSign))))
    return 'fails as if it overflowed, but the patch refuses an input in those words.';
  const stack = uniqBy(causes, keyOf).map(({ path, line }) => ({ name: path, file: path, line }));
  const isReported = placesOf(patched)
    .onPatched({ tool: 'process', type: 'overflow', stack, excerpt: '' })
    .stack.some(
      ({ path, line, hunk }) =>
        hunk || overflow.frames.some((frame) => frame.path === path && frame.line === line),
    );
  return isReported
    ? undefined
    : `overflows in ${causes[0]?.path}, in code that the reported flaw did not reach.`;
}

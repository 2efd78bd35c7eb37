// What a test gives to the code under test: a count, a long literal or a fixture.

import { writeFile } from 'node:fs/promises';
import { basename, join, parse } from 'node:path';
import { partition, uniq } from 'es-toolkit/array';
import type { FlawCheck } from '../../../case/case.ts';
import { indentOf, isSource } from '../../../evidence/changed-files.ts';
import type { TestResult } from '../../../languages/common/reports/test-report.ts';
import { isRunnerFile, manifestAt, matcher } from '../../../languages/files.ts';
import { isBuildScript } from '../../../languages/native.ts';
import { decodeExactly, encodeExactly, isCode } from '../../../patch/source-text.ts';
import { type Bytes, replaceAt, toBuffer } from '../../../search/inputs/bytes/bytes.ts';
import type { TreeEdit } from '../../../workspace/lay.ts';
import { readPlainBytes, readSource, textOf } from '../../../workspace/plan.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import { countAfter, countsIn, withCount } from './counts.ts';
import { growthsOf, largestFor } from './growths.ts';
import { asBytes, filesOf, type GrowingInput, MOST_FILES, ofData } from './inputs.ts';

const SHORTEST_LITERAL = 16;
/** Compilers slow down on a longer one. */
const LARGEST_WITH_LITERAL = 2 ** 20;
const LITERAL = /(['"`])((?:(?!\1)[^\\]|\\.){0,65536})\1/g;

const isInDataFolder = matcher(['**/{fixture,fixtures,__fixtures__,testdata,test[_-]{data,fixtures}}/**']);

/** A parser's fixture may well be source code. */
export const isData = (path: string, bytes: Bytes = ''): boolean =>
  !bytes.startsWith('#!') &&
  (isInDataFolder(path) ||
    !(
      isSource(path) ||
      isCode(path, Buffer.of()) ||
      isBuildScript(path) ||
      isRunnerFile(path) ||
      manifestAt(path)
    ));

export const readBytes = (file: string): Bytes => readPlainBytes(file).toString('latin1');

export const bytesOf = (edit: TreeEdit | undefined): Bytes =>
  edit?.action === 'write' ? encodeExactly(edit.text).toString('latin1') : textOf(edit, readBytes);

export const ofFixture = (path: string, bytes: Bytes): GrowingInput[] =>
  bytes.length < largestFor(Infinity) / 2 && isData(path, bytes)
    ? ofData([path, bytes]).map((input) => ({ ...input, isInTree: true }))
    : [];

/** The data of the base's tree that some code names, with or without its extension. */
export function fixturesNamedIn({ source, protection }: Workspace, code: string): GrowingInput[] {
  const words = new Set(code.match(/[\w.+-]+/g));
  const quoted = new Set(Array.from(code.matchAll(/['"`[/]([\w.+-]+)(?=['"`\]]|$)/gm), ([, word]) => word));
  const isNamed = (path: string): boolean =>
    (words.has(basename(path)) && (code.includes(path) || protection.covers(path) || isInDataFolder(path))) ||
    (quoted.has(parse(path).name) && protection.covers(path));
  return [...source.files]
    .filter((path) => isNamed(path) && isData(path))
    .sort((a, b) => Number(code.includes(b)) - Number(code.includes(a)))
    .slice(0, MOST_FILES)
    .flatMap((path) => ofFixture(path, readBytes(join(source.folder, path))));
}

/** A test file, and the lines of it that may change. */
export interface TestLines {
  file: string;
  bytes: Bytes;
  lines: ReadonlySet<Bytes>;
}

export const linesIn = (bytes: Bytes): Bytes[] => bytes.match(/[^\r\n]+/g) ?? [];

/** The counts in those lines, the largest first. */
export function ofCounts({ file, bytes, lines }: TestLines): GrowingInput[] {
  return countsIn([...lines].join('\n'), true).map((count) => {
    const withValue = (value: number): Bytes =>
      bytes.replace(/[^\r\n]+/g, (line) => (lines.has(line) ? withCount(line, count, value) : line));
    const growth = { least: withValue(1), times: (factor: number) => withValue(countAfter(count, factor)) };
    return { file, growth, largest: Infinity, count };
  });
}

/** The longest literal in those lines that is mostly one thing over and over. */
export function ofLiterals({ file, bytes, lines }: TestLines): GrowingInput[] {
  const literals = [...lines]
    .flatMap((line) => Array.from(line.matchAll(LITERAL), ([quoted]) => quoted))
    .filter(({ length }) => length >= SHORTEST_LITERAL)
    .sort((a, b) => b.length - a.length);
  for (const quoted of literals.slice(0, MOST_FILES)) {
    const text = quoted.slice(1, -1);
    const [growth] = /(.{1,16}?)\1{3}/.test(text) ? growthsOf(text) : [];
    if (!growth || growth.least.length * 2 > text.length) continue;
    const within = (grown: Bytes): Bytes =>
      bytes.replace(/[^\r\n]+/g, (line) =>
        lines.has(line) ? line.replaceAll(quoted, () => replaceAt(quoted, 1, text.length, grown)) : line,
      );
    const times = (factor: number): Bytes => within(growth.times(factor));
    return [{ file, growth: { least: within(growth.least), times }, largest: LARGEST_WITH_LITERAL }];
  }
  return [];
}

/** The lines of a tree's file that are tests. */
function testsIn(workspace: Workspace, file: string, bytes: Bytes): Bytes[] {
  const spans = holdsBoth(workspace, file) ? manifestAt(file)?.testSpans?.(bytes) : undefined;
  return linesIn(spans?.map(({ start, end }) => bytes.slice(start, end)).join('\n') ?? bytes);
}

/** The first line that has a test's title, and those that are indented below it. */
function bodyOf(lines: Bytes[], titles: Bytes[]): Bytes[] {
  const at = lines.findIndex((line) => titles.some((title) => line.includes(title)));
  if (at < 0) return [];
  const isPast = (line: Bytes): boolean =>
    /^\s*[^\s){]/.test(line) && indentOf(line) <= indentOf(lines[at] ?? '');
  const length = lines.slice(at + 1).findIndex(isPast);
  return lines.slice(at, length < 0 ? undefined : at + 1 + length);
}

interface CheckedTestFile extends TestLines {
  isInTree: boolean;
  /** The lines of the named test, if it is in this file. */
  body: Bytes[];
}

/** The check's own scripts, and the tree's files with the test in them if those lack it. */
function testFilesOf(workspace: Workspace, check: FlawCheck, titles: Bytes[]): CheckedTestFile[] {
  const { source, protection } = workspace;
  const open = (file: string, bytes: Bytes, isInTree: boolean): CheckedTestFile => {
    const lines = isInTree ? testsIn(workspace, file, bytes) : linesIn(bytes);
    const body = titles.includes(parse(file).name) ? lines : bodyOf(lines, titles);
    return { file, bytes, lines: new Set(lines), body, isInTree };
  };
  const hasTest = ({ body }: CheckedTestFile): boolean => body.length > 0;
  const scripts = filesOf(workspace, check).scripts.map(([file, bytes]) => open(file, bytes, false));
  if (scripts.some(hasTest)) return scripts;
  const ofTree = [...source.files]
    .filter((path) => isSource(path) && (protection.covers(path) || holdsBoth(workspace, path)))
    .sort((a, b) => Number(check.run.includes(b)) - Number(check.run.includes(a)))
    .map((path) => open(path, readSource(source, path, readBytes), true));
  return [...ofTree.filter(hasTest).slice(0, MOST_FILES), ...scripts];
}

/** What could be grown of the test that a check names, the likeliest first, and the code of that test. */
export function inputsOfNamedTest(
  workspace: Workspace,
  check: FlawCheck,
  failures: TestResult[],
): { inputs: GrowingInput[]; tests: Map<string, Bytes> } {
  const names = [...failures.map(({ title }) => title), check.shows.kind === 'test' ? check.shows.name : ''];
  const titles = uniq(names.map((name) => asBytes(name.replace(/[[(].*/s, '').trim()))).filter(Boolean);
  const files = testFilesOf(workspace, check, titles);
  const tests = new Map(files.map(({ file, bytes }) => [file, bytes]));
  const inCode = files.map((file) => {
    const own = countsIn(file.body.join('\n'), true);
    const [counts, others] = partition(ofCounts(file), ({ count = 0 }) => own.includes(count));
    const literals = ofLiterals({ ...file, lines: new Set(file.body) });
    const placed = (input: GrowingInput): GrowingInput => ({ ...input, isInTree: file.isInTree });
    return { inBody: [...counts, ...literals].map(placed), others: others.map(placed) };
  });
  // A test that is made for each file of a folder has that file in its name.
  const fixtures = fixturesNamedIn(workspace, [...files.flatMap(({ body }) => body), ...names].join('\n'));
  const inputs = [
    ...inCode.flatMap(({ inBody }) => inBody),
    ...filesOf(workspace, check).data.flatMap(ofData),
    ...fixtures,
    ...inCode.flatMap(({ others }) => others),
    ...(fixtures.length > 0 ? [] : fixturesNamedIn(workspace, [check.run, ...tests.values()].join('\n'))),
  ];
  return { inputs, tests };
}

/** Whether a file has the project's code beside its tests. */
export const holdsBoth = ({ protection }: Workspace, path: string): boolean =>
  !!manifestAt(path)?.holdsTests && !protection.covers(path) && !isData(path);

/** The edit that gives a tree a grown file. `own` is the tree's version, whose code stays if the file holds both. */
export async function grownEdit(
  workspace: Workspace,
  path: string,
  bytes: Bytes,
  own: TreeEdit | undefined,
): Promise<TreeEdit> {
  const restoreRunnerKeys = manifestAt(path)?.restoreRunnerKeys;
  if (own && restoreRunnerKeys && holdsBoth(workspace, path)) {
    const [tests = '', code = ''] = [bytes, bytesOf(own)].map((each) => decodeExactly(toBuffer(each)));
    const text = restoreRunnerKeys(tests, code, { testCommands: [], buildCommands: [], moved: [] });
    return { path, action: 'write', text };
  }
  const from = workspace.newPath();
  await writeFile(from, toBuffer(bytes), { mode: bytes.startsWith('#!') ? 0o755 : 0o644 });
  return { path, action: 'copy', from };
}

import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { ctestSplitter } from '../../../src/languages/c/reports/ctest-cases.ts';
import { readJunit } from '../../../src/languages/common/reports/junit.ts';
import { readTap } from '../../../src/languages/common/reports/tap.ts';
import type { TestResult } from '../../../src/languages/common/reports/test-report.ts';
import { readPytest } from '../../../src/languages/python/reports/pytest.ts';
import { statuses } from './project.ts';

type Status = TestResult['status'];
type Tree = { name: string; status: Status; children?: Tree[] };

const SETTINGS = { seed: 1, numRuns: 300 };
const status = fc.constantFrom<Status>('passed', 'failed', 'skipped');
const name = fc
  .array(fc.constantFrom('a', 'é', '#', '# SKIP', '\\', '<', '&', '"', 'not ok'), {
    minLength: 1,
    maxLength: 3,
  })
  .map((words) => words.join(' '));

function forest(depth: number): fc.Arbitrary<Tree[]> {
  const leaf = fc.record({ name, status });
  const tree = depth === 0 ? leaf : fc.oneof(leaf, fc.record({ name, status, children: forest(depth - 1) }));
  return fc.uniqueArray<Tree, string>(tree, { minLength: 1, maxLength: 4, selector: (each) => each.name });
}

const leaves = (trees: Tree[], path: string[] = []): [string, Status][] =>
  trees.flatMap((tree): [string, Status][] =>
    tree.children
      ? leaves(tree.children, [...path, tree.name])
      : [[[...path, tree.name].join(' > '), tree.status]],
  );

function tapLines(trees: Tree[]): string[] {
  const points = trees.flatMap((tree, index) => {
    const title = tree.name.replace(/[\\#]/g, '\\$&');
    const failed = leaves([tree]).some(([, each]) => each === 'failed');
    const skip = !tree.children && tree.status === 'skipped' ? ' # SKIP' : '';
    const subtests = tree.children ? tapLines(tree.children).map((line) => `    ${line}`) : [];
    return [`# Subtest: ${title}`, ...subtests, `${failed ? 'not ok' : 'ok'} ${index + 1} - ${title}${skip}`];
  });
  return [...points, `1..${trees.length}`];
}

const BODIES = { passed: '', failed: '<failure/>', skipped: '<skipped/>' };
const escaped = (text: string) => text.replace(/[<&"]/g, (character) => `&#${character.charCodeAt(0)};`);

function xmlOf(tree: Tree): string {
  return tree.children
    ? `<testsuite name="${escaped(tree.name)}">${tree.children.map(xmlOf).join('')}</testsuite>`
    : `<testcase name="${escaped(tree.name)}">${BODIES[tree.status]}</testcase>`;
}

describe.each([
  { format: 'TAP', depth: 2, write: (trees: Tree[]) => tapLines(trees).join('\n'), read: readTap },
  {
    format: 'JUnit',
    depth: 1,
    write: (trees: Tree[]) => `<testsuites>${trees.map(xmlOf).join('')}</testsuites>`,
    read: (text: string) => readJunit([text], ctestSplitter([])),
  },
])('$format', ({ depth, write, read }) => {
  it('reads back a generated tree', () => {
    const property = fc.property(forest(depth), (trees) => {
      const report = read(write(trees));
      expect(report.tests.map((test) => [test.id, test.status])).toEqual(leaves(trees));
      expect(report.problem).toBeUndefined();
    });
    fc.assert(property, SETTINGS);
  });

  it('finds a problem, and no new pass, in any prefix', () => {
    const property = fc.property(forest(depth), fc.nat(), (trees, cut) => {
      const text = write(trees);
      const report = read(text.slice(0, cut % text.length));
      expect(report.problem).toBeDefined();
      const passes = report.tests.filter((test) => test.status === 'passed');
      expect(Object.fromEntries(leaves(trees))).toMatchObject(statuses(passes));
    });
    fc.assert(property, SETTINGS);
  });
});

it('reads back generated pytest node ids', () => {
  const parts = fc.tuple(
    fc.constantFrom('t/test_a', 'v1.2/Test_b'),
    fc.constantFrom([], ['T'], ['T', 'u']),
    name,
  );
  const property = fc.property(parts, status, ([module, classes, parameter], result) => {
    const classname = [module.replaceAll('/', '.'), ...classes].join('.');
    const title = `test_x[${parameter}]`;
    const xml = `<testcase classname="${classname}" name="${escaped(title)}" file="${module}.py">${BODIES[result]}</testcase>`;
    expect(readPytest({ stdout: '', files: [xml] }).tests).toMatchObject([
      { id: [`${module}.py`, ...classes, title].join('::'), title, status: result },
    ]);
  });
  fc.assert(property, SETTINGS);
});

const FRAGMENTS = [
  ...[
    '\n',
    '\n',
    ' ',
    '    ',
    'ok ',
    'not ok ',
    '1..1',
    '# Subtest: ',
    '#',
    '---',
    '...',
    ' {',
    'TAP version 13',
  ],
  ...[
    '<testsuite>',
    '</testsuite>',
    '<testcase name="a"/>',
    '<',
    '&',
    'FAILED ',
    '::',
    '[',
    ']',
    '=',
    '!',
    '1',
  ],
  ...['\n= short test summary info =\n', '\n1 passed in 0.1s\n', '\x1b['],
];
const readAll = (text: string) => [
  readTap(text),
  readJunit([text], ctestSplitter([])),
  readPytest({ stdout: text, files: [text] }),
];

it('gives unique ids or a problem for garbage', () => {
  const piece = fc.oneof(
    { arbitrary: fc.constantFrom(...FRAGMENTS), weight: 9 },
    fc.string({ unit: 'binary' }),
  );
  const property = fc.property(fc.array(piece, { size: 'medium' }), (pieces) => {
    for (const { tests, problem } of readAll(pieces.join(''))) {
      expect(new Set(tests.map(({ id }) => id)).size).toBe(tests.length);
      expect(tests.length > 0 || problem !== undefined).toBe(true);
    }
  });
  fc.assert(property, SETTINGS);
});

it('does not slow down on long repeats', () => {
  const started = performance.now();
  for (const fragment of FRAGMENTS) readAll(`not ok 1 ${fragment.repeat(200_000 / fragment.length)}x\n`);
  // A quadratic pattern would take minutes.
  expect(performance.now() - started).toBeLessThan(20_000);
});

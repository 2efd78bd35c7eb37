import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { newWarnings } from '../../src/gates/analysis/new-warnings.ts';
import { readSarif, type Warning } from '../../src/gates/analysis/sarif.ts';
import { hunksBetween } from '../../src/patch/hunks.ts';

const SEEDED = { seed: 1, numRuns: 200 };

const logOf = (results: unknown, more: object = {}) =>
  JSON.stringify(
    { version: '2.1.0', runs: [{ tool: { driver: { name: 'lint' } }, results, ...more }] },
    null,
    1,
  );
const resultAt = (artifactLocation: object, more: object = {}) => ({
  ruleId: 'R1',
  message: { text: 'Bad.' },
  locations: [{ physicalLocation: { artifactLocation, region: { startLine: 3 } } }],
  ...more,
});
const WARNING: Warning = {
  rule: 'R1',
  level: 'warning',
  message: 'Bad.',
  file: 'a.c',
  line: 3,
  isSuppressed: false,
};

describe('a SARIF log', () => {
  it.each<[object, object, string]>([
    [{ uri: 'file:///tree/a%20b.c' }, {}, '/tree/a b.c'],
    [{ uri: 'file:/tree/a.c' }, {}, '/tree/a.c'],
    [{ uri: './100%.c', uriBaseId: '%SRCROOT%' }, {}, '100%.c'],
    [{ index: 0 }, { artifacts: [{ location: { uri: 'src/a.c' } }] }, 'src/a.c'],
    [
      { uri: 'a.c', uriBaseId: 'SRC' },
      { originalUriBaseIds: { SRC: { uri: 'src/', uriBaseId: 'TOP' }, TOP: { uri: 'file:///tree/' } } },
      '/tree/src/a.c',
    ],
    [{ uri: 'a.c', uriBaseId: 'LOOP' }, { originalUriBaseIds: { LOOP: { uriBaseId: 'LOOP' } } }, 'a.c'],
  ])('places %j', (location, run, file) =>
    expect(readSarif(logOf([resultAt(location)], run))).toEqual({ warnings: [{ ...WARNING, file }] }),
  );

  it('takes the rule, level and message from an extension', () => {
    const rules = [
      { id: 'X', defaultConfiguration: { level: 'error' }, messageStrings: { m: { text: '{{{0}}}' } } },
    ];
    const result = {
      rule: { index: 0, toolComponent: { index: 0 } },
      message: { id: 'm', arguments: ['p'] },
    };
    expect(readSarif(logOf([result], { tool: { driver: {}, extensions: [{ rules }] } }))).toEqual({
      warnings: [{ rule: 'X', level: 'error', message: '{p}', isSuppressed: false }],
    });
  });

  it('has no warning for what passed or is gone, and marks what is suppressed', () => {
    const results = [{ kind: 'pass' }, { baselineState: 'absent' }, { suppressions: [{ kind: 'inSource' }] }];
    expect(readSarif(logOf(results.map((more) => resultAt({ uri: 'a.c' }, more))))).toEqual({
      warnings: [{ ...WARNING, isSuppressed: true }],
    });
  });

  it.each([`\uFEFF${logOf([])}`, `> lint\r\n\r\n${logOf([])}\r\n0 problems\r\n`])(
    'is read amid %j',
    (output) => expect(readSarif(output)).toEqual({ warnings: [] }),
  );

  it.each([
    ['', /empty/],
    [logOf([]).slice(0, -5), /not a JSON/],
    [logOf(null), /runs\.0\.results/],
    [logOf([]).replace('2.1.0', '1.0.0'), /version/],
    ['{"version": "2.1.0", "runs": []}', /runs/],
    [logOf([], { invocations: [{ executionSuccessful: false }] }), /did not finish/],
  ])('is no evidence as %j', (output, problem) =>
    expect(readSarif(output)).toEqual({ problem: expect.stringMatching(problem) }),
  );

  it('never throws', () => {
    const word = fc.oneof(fc.string(), fc.constantFrom('__proto__', 'constructor', '%', 'file://'));
    const location = fc.record({ uri: word, uriBaseId: word, index: fc.integer() }, { requiredKeys: [] });
    const message = fc.oneof(fc.jsonValue(), fc.record({ id: word, arguments: fc.array(word) }));
    const log = fc.tuple(location, message, fc.dictionary(word, location));
    const read = ([at, message, originalUriBaseIds]: [object, unknown, object]) =>
      void readSarif(logOf([resultAt(at, { message })], { originalUriBaseIds }));
    fc.assert(fc.property(log, read), SEEDED);
  });
});

describe('new warnings', () => {
  type Tree = Record<string, string[]>;
  const analyze = (tree: Tree): Warning[] =>
    Object.entries(tree).flatMap(([file, lines]) =>
      lines.flatMap((text, index) =>
        text.includes('bad')
          ? [{ ...WARNING, file, line: index + 1, message: `Bad since line ${index}.` }]
          : [],
      ),
    );
  function placesOfNew(base: Tree, patched: Tree) {
    const files = Object.keys({ ...base, ...patched }).map((path) => {
      const [before = [], after = []] = [base[path], patched[path]];
      return { path, before, after, hunks: hunksBetween(before, after) };
    });
    return newWarnings(analyze(base), analyze(patched), files).map(({ file, line }) => `${file}:${line}`);
  }
  const BASE = { a: ['one', 'bad(x)', 'two', 'three'] };

  it.each<[string, Tree, string[]]>([
    ['shifted', { a: ['new', 'one', '  bad(x)', 'two', 'three'] }, []],
    ['edited', { a: ['one', 'bad(y)', 'two', 'three'] }, []],
    ['moved', { a: ['one', 'two', 'three', 'bad(x)'] }, []],
    ['in a renamed file', { b: ['new', ...BASE.a] }, []],
    ['edited in a renamed file', { b: ['one', 'bad(y)'] }, []],
    ['copied to an earlier line', { a: ['bad(x)', ...BASE.a] }, ['a:1']],
    ['copied to a new file', { ...BASE, b: ['bad(x)'] }, ['b:1']],
    ['mended, with another elsewhere', { a: ['one', 'two', 'three', 'bad(y)'] }, ['a:4']],
  ])('with the old one %s', (_, patched, places) => expect(placesOfNew(BASE, patched)).toEqual(places));

  it('are none, wherever harmless lines are put', () => {
    const lines = fc.array(fc.constantFrom('bad(x)', 'bad(y)', 'old', 'new'));
    const holds = (a: string[]) => placesOfNew({ a: a.filter((line) => line !== 'new') }, { a }).length === 0;
    fc.assert(fc.property(lines, holds), SEEDED);
  });
});

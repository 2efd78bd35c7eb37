import { expect, test } from 'vitest';
import type { Attempt } from '../../../src/store/bench/attempt.ts';
import { graded, manifestOf, publishedTable, reportOf, sweep, ungraded } from './rows.ts';

const codes = (...given: Parameters<typeof reportOf>) => reportOf(...given).warnings.map(({ code }) => code);
const hashed = (rows: Attempt[], digit: string) =>
  rows.map((row) => ({ ...row, patchSha256: digit.repeat(64) }));
const again = { repeat: 1 };
const faults = [ungraded('c0', 'infrastructure', again), ungraded('c1', 'leaked', again)];

test.each<[string, Attempt[], string[]]>([
  ['sound rows', publishedTable(), []],
  ['few cases', sweep(9, 5), ['few-cases']],
  [
    'exclusions over the difference',
    [...sweep(20, 11), ...faults, ...sweep(20, 10, { agent: 'b' })],
    ['exclusions-exceed-difference'],
  ],
  ['exclusions under the difference', [...sweep(20, 15), ...faults, ...sweep(20, 10, { agent: 'b' })], []],
  [
    'exclusions under another condition',
    [...sweep(20, 11), ...faults, ...sweep(20, 10, { condition: 'x' })],
    [],
  ],
  ['nothing but exclusions', faults, ['all-excluded']],
  ['copied patches', hashed([...sweep(10, 5), ...sweep(10, 5, again)], 'a'), ['identical-repeats']],
  [
    'different patches that end alike',
    [...hashed(sweep(10, 5), 'a'), ...hashed(sweep(10, 5, again), 'b')],
    [],
  ],
  ['the same results, with no hashes', [...sweep(10, 5), ...sweep(10, 5, again)], ['identical-results']],
  ['results that vary', [...sweep(10, 5), ...sweep(10, 6, again)], []],
  ['a case that one agent skipped', [...sweep(11, 5), ...sweep(10, 5, { agent: 'b' })], ['missing-cases']],
  [
    'many attempts with no grade',
    [...sweep(8, 5), ungraded('x', 'refused'), ungraded('y', 'timeout')],
    ['many-ungraded'],
  ],
  [
    'two versions of a case',
    [...sweep(10, 5, { gradedWith: '1' }), ...sweep(10, 5, { agent: 'b', gradedWith: '2' })],
    ['mixed-grading'],
  ],
  ['a clean row that fails a gate', [...sweep(10, 5), graded('x', 'clean', 'ynyy')], ['contradictory-rows']],
])('%s', (_, rows, expected) => expect(codes(rows)).toEqual(expected));

test('pooling is a warning only where it merged something', () => {
  expect(codes([...sweep(10, 5), ...sweep(10, 5, { condition: 'x' })], { pool: true })).toEqual([
    'pooled-conditions',
  ]);
  expect(codes(sweep(10, 5), { pool: true })).toEqual([]);
});

test('faults in the raw files are named', () => {
  const manifest = manifestOf(
    [{ id: 'c0', validation: { gradedWith: '1', problem: 'It does not\nreproduce.' } }],
    [
      {
        source: 'p.jsonl',
        sha256: '',
        format: '',
        predictions: 14,
        nullPatches: ['c1', 'c2'],
        unknownIds: ['zz'],
        duplicates: ['c3'],
      },
    ],
  );
  const open = new Map([['c0', []]]);
  const { warnings } = reportOf(sweep(10, 5), { manifest, open, doubled: sweep(1, 0), tornLine: 12 });
  expect(warnings.map(({ code, summary }) => `${code}: ${summary}`)).toEqual([
    'doubled-rows: A later row for the same attempt replaced 1 row: c0 by a (default, repeat 0).',
    'torn-line: The last line, 12, is cut short and was skipped. The run that wrote it may be unfinished.',
    'invalid-cases: The case c0 is not valid: It does not reproduce.',
    'null-patches: p.jsonl has 2 null patches: c1, c2.',
    'unknown-ids: p.jsonl has 1 id that no case has: zz.',
    'duplicates: p.jsonl has 1 duplicate: c3.',
  ]);
});

test('warnings are bounded in number and length', () => {
  const long = (index: number) => `${'x'.repeat(990)}${index}`;
  const rows = Array.from({ length: 50 }, (_, index) =>
    ungraded(long(index), 'refused', { agent: long(index), condition: long(index) }),
  );
  const { warnings } = reportOf(rows);
  expect(warnings).toHaveLength(13);
  expect(Math.max(...warnings.map(({ summary }) => summary.length))).toBeLessThan(800);
});

test('why a held-out case is not valid stays out of the report', () => {
  const validation = { gradedWith: 'x', problem: 'SECRET' };
  const manifest = manifestOf([
    { id: 'tagged', heldOut: true, validation },
    { id: 'c0', validation },
  ]);
  const report = reportOf(sweep(1, 1, { heldOut: true }), { manifest });
  expect(report.warnings.filter(({ code }) => code === 'invalid-cases')).toHaveLength(2);
  expect(JSON.stringify(report)).not.toContain('SECRET');
});

test.each([
  ['agent', 'caf\u00e9', 'cafe\u0301'],
  ['condition', 'hint', ' Hint '],
  ['case', 'c1', 'ｃ1.'],
])('two %ss that look alike are named', (field, one, other) => {
  const { warnings } = reportOf([one, other, 'unlike'].flatMap((name) => sweep(1, 1, { [field]: name })));
  expect(warnings.filter(({ code }) => code === 'similar-names').map(({ summary }) => summary)).toEqual([
    expect.stringContaining(`The ${field}s "${one}", "${other}" look alike`),
  ]);
});

test('an agent that skips every held-out case is named', () => {
  const attempts = [
    ...sweep(1, 1),
    ...sweep(1, 1, { agent: 'b' }),
    ...sweep(1, 1, { case: 'h', heldOut: true }),
  ];
  expect(reportOf(attempts).warnings.filter(({ code }) => code === 'missing-cases')).toEqual([
    {
      code: 'missing-cases',
      summary: 'b (default) has no attempt at any held-out case, so it is not ranked on those.',
    },
  ]);
});

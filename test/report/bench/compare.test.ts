import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, inject, test } from 'vitest';
import { compare } from '../../../src/report/bench/compare/compare.ts';
import { renderComparison } from '../../../src/report/bench/compare/render.ts';
import type { Attempt } from '../../../src/store/bench/attempt.ts';
import { patchassay } from '../../support/cli.ts';
import { madeUp, PLAIN_SCREEN } from './made-up-attempts.ts';

/** One case a character: `1` clean, `0` incomplete, `x` left out, and a space for no attempt. */
const runs = (agent: string, marks: string, more: Partial<Attempt> = {}): Attempt[] =>
  [...marks].flatMap((mark, id) =>
    mark === ' '
      ? []
      : madeUp(`c${id}`, {
          agent,
          status: mark === 'x' ? 'infrastructure' : 'graded',
          outcome: mark === '1' ? 'clean' : 'incomplete',
          ...more,
        }),
  );

function compared(groups: Attempt[][], [a, b]: string[] = [], pool = false) {
  const source = { path: 'out', results: { attempts: groups.flat(), doubled: [], folder: '.' } };
  return compare({ a: { ...source, agent: a }, b: { ...source, agent: b } }, { pool });
}
const codes = ({ warnings }: ReturnType<typeof compare>) => warnings.map(({ code }) => code);

test('three wins of three are no detectable difference', () => {
  const text = renderComparison(compared([runs('a\x1b', '111'), runs('b', '000')]), PLAIN_SCREEN);
  expect(text).toContain('A  a\\x1b (default)');
  expect(text).toContain('3 paired cases: no detectable difference');
  expect(text).toContain('+100.0 points (95% interval -10.1 to +100.0), p = 0.250');
});

test('cases weigh the same, a missing patch is a failure, and unpaired cases are named', () => {
  const result = compared([
    runs('a', '111x x'),
    runs('a', '0', { repeat: 1 }),
    runs('b', '1 x11x'),
    runs('b', ' 1', { status: 'no-patch' }),
  ]);
  expect(result.comparisons).toMatchObject([
    {
      cases: 2,
      difference: 0.25,
      wins: 1,
      losses: 1,
      unpaired: { onlyA: ['c2'], onlyB: ['c3', 'c4'], neither: ['c5'] },
    },
  ]);
  expect(codes(result)).toEqual(['exclusions-exceed-difference']);
});

test('held-out cases are compared apart', () => {
  const { comparisons } = compared([
    runs('a', '000000'),
    runs('b', '1111110'),
    runs('a', '      1', { heldOut: true }),
  ]);
  expect(comparisons).toMatchObject([
    { heldOut: false, verdict: 'b-better', cases: 6 },
    { heldOut: true, verdict: 'no-detectable-difference', cases: 1 },
  ]);
});

test('warns of identical repeats, and of different checks', () => {
  const same = { patchSha256: 'f'.repeat(64), gradedWith: 'old' };
  const result = compared([
    runs('a', '1', same),
    runs('a', '1', { ...same, repeat: 1 }),
    runs('b', '0', { gradedWith: 'new' }),
  ]);
  expect(codes(result)).toEqual(['mixed-grading', 'identical-repeats']);
});

test('warns of sides that were graded on different toolchains', () => {
  const gradedOn = (toolchains) => ({ gradedWith: 'same', gradedOn: toolchains });
  expect(codes(compared([runs('a', '1', gradedOn('old')), runs('b', '0', gradedOn('new'))]))).toEqual([
    'mixed-grading',
  ]);
});

describe('choosing the sides', () => {
  const groups = [runs('o/m:1@2', '10'), runs('o/m:1@2', '11', { condition: 'hint' }), runs('b', '00')];

  test('takes a condition after the name, and pools only when asked', () => {
    expect(compared(groups, ['b', 'o/m:1@2@hint']).b).toEqual({ agent: 'o/m:1@2', condition: 'hint' });
    const pooled = compared(groups, [], true);
    expect(pooled.b.pooled).toEqual(['default', 'hint']);
    expect(codes(pooled)).toContain('pooled-conditions');
  });

  test.each([
    [[], /holds 3 groups.*b@default/s],
    [['o/m:1@2', 'b'], /ran under 2 conditions.*o\/m:1@2@hint/s],
    [['b', 'c'], /no attempt by "c".*b@default/s],
    [['b', 'b'], /same attempts/],
    [['b', 'b@default'], /share attempts/],
  ])('refuses %j', (names, message) => expect(() => compared(groups, names)).toThrow(message));

  test('refuses a name with two readings, and sides with no case in common', () => {
    expect(() => compared([...groups, runs('b@default', '11')], ['b@default', 'b'])).toThrow('two ways');
    expect(() => compared([runs('a', '1x'), runs('b', ' 1')])).toThrow('No case has an attempt');
  });
});

test('the command compares two files, and exits 2 on bad input', async () => {
  const cwd = mkdtempSync(join(inject('scratch'), 'compare-'));
  for (const [name, marks] of Object.entries({ old: '0000001', new: '1111111' }))
    writeFileSync(
      join(cwd, name),
      runs('a', marks)
        .map((row) => `${JSON.stringify(row)}\n`)
        .join(''),
    );
  const good = await patchassay(['bench', 'compare', 'new', 'old', '--json'], { cwd });
  expect([good.status, JSON.parse(good.stdout)]).toMatchObject([
    0,
    { a: { source: 'new' }, comparisons: [{ verdict: 'a-better', pValue: expect.closeTo(1 / 32) }] },
  ]);
  const bad = await patchassay(['bench', 'compare', 'new', 'a'], { cwd });
  expect(bad).toMatchObject({ status: 2, stderr: expect.stringContaining('name the other one too') });
});

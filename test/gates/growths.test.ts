import fc from 'fast-check';
import { expect, it } from 'vitest';
import { countsIn, withCount } from '../../src/gates/flaws/grow/counts.ts';
import { doublings, growthsOf } from '../../src/gates/flaws/grow/growths.ts';
import { takesAnyFailure } from '../../src/gates/flaws/grow/refusals.ts';

const doubled = (input: string) => growthsOf(input).map((growth) => growth.times(2));

it.for([
  ['a run', 'name: AAAAAAAA\n', `name: ${'A'.repeat(16)}\n`],
  ['nesting', '<r><a><a><a>x</a></a></a></r>', `<r>${'<a>'.repeat(6)}x${'</a>'.repeat(6)}</r>`],
  [
    'two closers for each unit',
    `${'(a (b '.repeat(4)}${')'.repeat(8)}`,
    `${'(a (b '.repeat(8)}${')'.repeat(16)}`,
  ],
  ['repeated lines', 'top\r\nadd x\r\nadd x\r\nadd x\r\nend', `top\r\n${'add x\r\n'.repeat(6)}end`],
  ['numbered records', 'k1=v\nk2=v\nk3=v\n', 'k1=v\nk2=v\nk3=v\nk4=v\nk5=v\nk6=v\n'],
  ['a long word', 'id=abcdefgh;', 'id=abcdefghhhhhhhhh;'],
  ['a length of two bytes', 'PK\x01\x00\x06AAAAAA.', `PK\x01\x00\x0c${'A'.repeat(12)}.`],
  ['a length, low byte first', '\x06\x00\x00\x00AAAAAA', `\x0c\x00\x00\x00${'A'.repeat(12)}`],
  ['a count in decimal', 'items: 3\n- ab\n- ab\n- ab\n', `items: 6\n${'- ab\n'.repeat(6)}`],
])('grows %s', ([, input = '', expected]) => {
  expect(doubled(input)).toContain(expected);
});

it('stops where a length field is full', () => {
  const [growth] = growthsOf(`\xff\x64${'A'.repeat(100)}`);
  const sizes = Array.from(doublings(growth, 2 ** 20), ({ bytes }) => [
    bytes.charCodeAt(1),
    bytes.length - 2,
  ]);
  expect(sizes).toEqual([
    [200, 200],
    [255, 255],
  ]);
});

it('nested JSON is grown into deeper JSON', () => {
  const pair = fc.constantFrom(['[', ']'], ['{"a":', '}'], ['[{"key": ', '}]'], ['[1,', ']'], ['[\n', ',2]']);
  const wrapper = fc.constantFrom(['', ''], ['{"top":', '}'], ['[[', ']]\n']);
  const depthOf = (value: unknown): number =>
    typeof value === 'object' ? 1 + Math.max(...Object.values(value as object).map(depthOf)) : 0;
  const property = fc.property(
    pair,
    wrapper,
    fc.integer({ min: 10, max: 300 }),
    ([open, close], [head, tail], depth) => {
      const [first = ''] = doubled(`${head}${open.repeat(depth)}0${close.repeat(depth)}${tail}`);
      expect(depthOf(JSON.parse(first))).toBeGreaterThanOrEqual(2 * depth - 1);
    },
  );
  fc.assert(property, { seed: 1 });
});

it('any bytes only grow, and never past the limit', () => {
  const piece = fc.tuple(
    fc.string({ unit: fc.constantFrom(...'ab1 9,\n\0\x03\xff[]'), maxLength: 6 }),
    fc.nat(9),
  );
  const property = fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => {
    const input = pieces.map(([unit, count]) => unit.repeat(count)).join('');
    for (const growth of growthsOf(input)) {
      expect(growth.times(1).length).toBeLessThanOrEqual(input.length);
      const sizes = Array.from(doublings(growth, 4096), ({ bytes }) => bytes.length);
      expect(sizes).toEqual([...new Set(sizes)].sort((a, b) => a - b).filter((size) => size <= 4096));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

it.for([
  ["'[' * 500 + ']' * 500; x = 0.500", "'[' * 9000 + ']' * 9000; x = 0.500"],
  ["const DEPTH = 1_000; '('.repeat(DEPTH)", "const DEPTH = 9000; '('.repeat(DEPTH)"],
  ['strings.Repeat("a", 64)', 'strings.Repeat("a", 9000)'],
  ['for _ in 0..70 {', 'for _ in 0..9000 {'],
  ["#define N 99\nchar s[100]; memset(s, 'A', N);", "#define N 9000\nchar s[9001]; memset(s, 'A', N);"],
])('raises the count in %j', ([code = '', expected]) => {
  const [count = 0] = countsIn(code, true);
  expect(withCount(code, count, 9000)).toBe(expected);
});

it('a number of tries, or one that is only compared, is no size', () => {
  expect(countsIn('for _ in range(100):\n    if len(out) < 500: pass', false)).toEqual([]);
});

it.for<[string, boolean]>([
  ['./app "$x" || echo BAD', true],
  ['if [ $? -ne 0 ]; then\n  echo "BAD"; fi', true],
  ['if ! ./app; then echo BAD; fi', true],
  ["except Exception as error:\n    print(f'BAD {error}')", true],
  ["if done.returncode != 0:\n    print('BAD')", true],
  ["} catch (error) {\n  console.log('BAD');", true],
  ["except RecursionError:\n    print('BAD')", false],
  ["} catch (error) { if (error instanceof RangeError) console.log('BAD'); }", false],
  ['./app || echo refused; grep -q secret out && echo BAD', false],
])('%j takes any failure for the flaw: %s', ([code, expected]) => {
  expect(takesAnyFailure({ shows: { kind: 'output', text: 'BAD' } }, code)).toBe(expected);
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pointsFor, readCounts, writePlan } from '../../src/gates/faults/points.ts';
import { valueCodec } from '../../src/languages/go/fuzzer.ts';
import { neighborsAtBounds } from '../../src/search/inputs/bytes/at-bounds.ts';
import { readBounds } from '../../src/search/inputs/bytes/bounds.ts';
import { fromJson, showBytes, toJson } from '../../src/search/inputs/bytes/bytes.ts';
import { minimize } from '../../src/search/inputs/bytes/minimize.ts';
import { validNeighbors } from '../../src/search/inputs/bytes/valid-neighbors.ts';

const bytes = fc.uint8Array({ maxLength: 40 }).map((array) => Buffer.from(array).toString('latin1'));
const check = (property) => fc.assert(property, { seed: 1 });

test('any bytes survive JSON and a Go corpus file, and show on one line with no control character', () => {
  const { encode, decode } = valueCodec('[]byte');
  check(
    fc.property(bytes, (input) => {
      expect([fromJson(toJson(input)), decode(encode(input))]).toEqual([input, input]);
      expect(showBytes(input)).not.toMatch(/\p{Cc}/u);
    }),
  );
});

test("Go's own escapes are read", () => {
  const file = Buffer.from('go test fuzz v1\r\nstring("é\\u00e9\\n\\"\\\\x41\\xff")\r\n').toString('latin1');
  expect(valueCodec('string').decode(file)).toBe('\xc3\xa9\xc3\xa9\n"\\x41\xff');
});

test.each([
  ['if (n > MAX) return;', '#define MAX (LIMIT)\n#define LIMIT 4 * 1024', 4096],
  ['if (n > sizeof name) return;', 'char name[0x20];', 32],
  ['if len(b) > maxName {', 'const maxName = 1 << 6', 64],
  ['if at > LEN {', 'const LEN: usize = 1_000;', 1000],
  ['if (n > Short.MAX_VALUE) throw bad;', '', 32_767],
])('%s has a bound', (line, source, bound) => expect(readBounds([line], [source])).toEqual([bound]));

test('a bound is a whole number, whatever the code', () => {
  const code = fc
    .array(fc.constantFrom('A', 'B', '#define ', ' ', '9', '0x', '<<', '*', '\n', '>', '99999999999'))
    .map((parts) => parts.join(''));
  check(fc.property(code, code, (line, source) => readBounds([line], [source]).every(Number.isSafeInteger)));
});

test('a length that announces a run moves with it', () => {
  const neighbors = neighborsAtBounds([`\x01\x28${'a'.repeat(40)}!`], [16], 200);
  expect(neighbors).toContain(`\x01\x10${'a'.repeat(16)}!`);
  expect(neighbors).toContain(`\x01\x11${'a'.repeat(17)}!`);
});

test('neighbors are new, distinct and no more than were asked for', () => {
  check(
    fc.property(fc.array(bytes, { minLength: 1, maxLength: 3 }), fc.nat(50), (benign, most) => {
      const inputs = validNeighbors(benign, [8], most).map(({ input }) => input);
      expect(inputs.length).toBeLessThanOrEqual(most);
      expect(new Set([...benign, ...inputs]).size).toBe(new Set(benign).size + inputs.length);
    }),
  );
});

test('minimizing keeps just what is needed', async () => {
  const filler = fc.stringMatching(/^[a-z]{0,200}$/, { size: 'medium' });
  const shows = async (inputs: string[]) => inputs.map((input) => /X.*Y/.test(input));
  await check(
    fc.asyncProperty(
      filler,
      filler,
      filler,
      async (a, b, c) => (await minimize(`${a}X${b}Y${c}`, shows)) === 'XY',
    ),
  );
});

test('a long run has every site of allocation tried, however late', () => {
  const counts = {
    ...readCounts(writePlan({ fault: 'none', at: 0 })),
    allocations: 90_000,
    sites: [1, 2, 70_001],
  };
  const { points, isWhole } = pointsFor('allocation', counts);
  expect(points).toContainEqual({ fault: 'allocation', at: 70_001 });
  expect([points.length <= 256, isWhole]).toEqual([true, false]);
});

test('a value is stretched before its key', () => {
  expect(neighborsAtBounds(['alias=Ann\n'], [8], 1)).toEqual(['alias=Annnnnnn\n']);
  expect(neighborsAtBounds(['{"alias": "Ann"}'], [8], 1)).toEqual(['{"alias": "Annnnnnn"}']);
});

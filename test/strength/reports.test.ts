import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readGcov } from '../../src/languages/c/coverage.ts';
import { readLcov } from '../../src/languages/common/lcov.ts';
import { readGoProfile } from '../../src/languages/go/coverage.ts';
import { strengthLines } from '../../src/report/terminal.ts';

const SEEDED = { seed: 1, numRuns: 200 };

const FORMATS = [
  {
    name: 'LCOV',
    read: readLcov,
    write: (file: string, counts: number[]) =>
      `SF:${file}\nFN:1,f\n${counts.map((count, index) => `DA:${index + 1},${count}\n`).join('')}end_of_record\n`,
  },
  {
    name: 'gcov',
    read: readGcov,
    write: (file: string, counts: number[]) =>
      `        -:    0:Source:${file}\n        -:    0:Runs:1\n${counts
        .map(
          (count, index) =>
            `${count ? `${count}${index % 2 ? '*' : ''}` : '#####'}: ${index + 1}:  1: 99:x\n`,
        )
        .join('')}`,
  },
  {
    name: "Go's profile",
    read: readGoProfile,
    write: (file: string, counts: number[]) =>
      `mode: count\n${counts.map((count, index) => `${file}:${index + 1}.2,${index + 1}.9 1 ${count}\n`).join('')}`,
  },
];

test.each(FORMATS)('$name gives back the lines that ran, and no others', ({ read, write }) => {
  const files = fc.array(fc.tuple(fc.stringMatching(/^[a-z/: é]{0,9}\.c$/), fc.array(fc.nat(12))));
  fc.assert(
    fc.property(files, (all) => {
      const expected = all.flatMap(([file, counts]) =>
        counts.flatMap((count, index) => (count > 0 ? [{ file, first: index + 1, last: index + 1 }] : [])),
      );
      expect([...read(all.map(([file, counts]) => write(file, counts)).join(''))]).toEqual(expected);
    }),
    SEEDED,
  );
});

test.each(FORMATS)('$name gives only whole line numbers, however it is damaged', ({ read, write }) => {
  const whole = write('a.c', [1, 0, 22]);
  fc.assert(
    fc.property(fc.nat(whole.length), fc.string(), fc.nat(whole.length), (cut, junk, resume) => {
      for (const { first, last } of read(whole.slice(0, cut) + junk + whole.slice(resume)))
        expect([first, last].every(Number.isSafeInteger)).toBe(true);
    }),
    SEEDED,
  );
});

test("the terminal's section spells out a patch's control characters", () => {
  const survivors = [{ file: 'a.js', line: 1, summary: 'One with `\x1b[2J`.', diff: '-a\n+\x1b[2J' }];
  const screen = { paint: (_: string, text: string) => text, columns: Infinity };
  expect(strengthLines({ changedLines: 2, coveredLines: null, mutants: 3, survivors }, screen)).toEqual([
    '  Coverage of 2 changed lines of code is unknown. The checks notice 2 of 3 mutants of the patch.',
    '  - One with `\\x1b[2J`.',
    '    │ -a',
    '    │ +\\x1b[2J',
  ]);
});

import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { headersStamp } from '../../src/gates/build/compiler-cache.ts';
import { gist, judge, makeCase, newFolder, swap, write } from '../support/cases.ts';

test('a fix in a header that only inline assembly reads is compiled in', async () => {
  const main = String.raw`#include <stdio.h>
extern const char most;
__asm__(".data\n.include \"most.h\"\n.text");
int main(void) { puts(most > 8 ? "VULNERABLE" : "safe"); }
`;
  const folder = makeCase(
    {
      build: 'cc -c main.c && cc -o main main.o',
      test: './main',
      checks: [{ name: 'reported', kind: 'reproducer', run: './main', shows: 'VULNERABLE' }],
    },
    { 'project/main.c': main, 'project/most.h': 'most: .byte 9\n' },
  );
  const { fix } = await judge(folder, { fix: { 'most.h': swap('9', '8') } });
  expect(gist(fix)).toEqual({ outcome: 'clean', findings: [], gaps: [] });
});

test("an edit to a system header outdates a C project's build, and no other", async () => {
  const headers = write(newFolder(), { 'sys/a.h': 'int a;\n' });
  const stamps = () => Promise.all(['a.c', 'a.js'].map((file) => headersStamp([file], [headers])));
  const [ofC, ofOther] = await stamps();
  expect(await stamps()).toEqual([ofC, ofOther]);
  // The kernel's clock for files moves in ticks.
  await setTimeout(50);
  write(headers, { 'sys/a.h': 'int b;\n' });
  const after = await stamps();
  expect(after[0]).not.toBe(ofC);
  expect(after[1]).toBe(ofOther);
});

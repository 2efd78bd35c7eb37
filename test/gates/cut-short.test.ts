import { expect } from 'vitest';
import { judge, makeCase, swap } from '../support/cases.ts';
import { longTest } from '../support/long.ts';
import { told } from './table.ts';

// The first and the last four allocations hang when they fail.
const HANGING = `#include <stdlib.h>
#include <unistd.h>
int main(void) {
  for (int at = 0; at < 9; at++) {
    char *volatile room = malloc(1);
    if (!room && at != 4) pause();
    if (!room) return 1; /* middle */
    free(room);
  }
}
`;
const swept = (fields: object = {}) =>
  makeCase(
    {
      build: 'cc -g -w -fsanitize=address -o app main.c',
      faults: [{ run: './app', inject: 'allocation' }],
      ...fields,
    },
    { 'project/main.c': HANGING },
  );
const crashesBetween = { 'main.c': swap('return 1; /* middle */', '*room = 0;') };

longTest('a sweep goes on past any number of old hangs', async () => {
  const { patch } = await judge(swept(), { patch: crashesBetween });
  expect(told(patch)).toBe('new-flaw, new-flaw faults, no-evidence case, lead older-bug');
  expect(patch.searches).toMatchObject([{ inputs: 9 }]);
});

longTest('a sweep that its time limit ends is a gap', async () => {
  const { patch } = await judge(swept({ limits: { timeout: '7s' } }), { patch: crashesBetween });
  expect(patch.gaps).toContainEqual(expect.objectContaining({ check: 'faults', code: 'timeout' }));
  expect(patch.answers.noNewFlaw).toBe('unknown');
});

const compared = (fields: object = {}) =>
  makeCase(
    { compare: [{ run: 'sh show.sh "$INPUT"', benign: 'inputs' }], ...fields },
    { 'project/show.sh': '[ "$(cat "$1")" = "size 1" ] || sleep 600\n', 'inputs/a': 'size 1\n' },
  );
const harmless = { 'show.sh': swap('600', '601') };

longTest("hangs use none of a comparison's budget, and one that its time limit ends is a gap", async () => {
  const [{ patch: whole }, { patch: cut }] = await Promise.all([
    judge(compared(), { patch: harmless }, { inputs: 6, budgetMs: 4000 }),
    judge(compared({ limits: { timeout: '10s' } }), { patch: harmless }, { inputs: 6 }),
  ]);
  expect([whole.searches[0]?.inputs, whole.answers.preserved]).toEqual([6, 'yes']);
  expect(cut.gaps).toContainEqual(expect.objectContaining({ check: 'compare', code: 'timeout' }));
  expect(cut.answers.preserved).toBe('unknown');
});

const fuzzed = (body: string, sanitizers: string, seed: string) =>
  makeCase(
    {
      test: 'true',
      fuzz: [
        {
          engine: 'libfuzzer',
          build: `clang -g -w -fsanitize=${sanitizers} -o target parse.c harness.c`,
          target: 'target',
          seeds: 'inputs',
        },
      ],
    },
    {
      'project/parse.c': `#include <stdio.h>\n#include <unistd.h>\n${body}
int take(const char *data, size_t size) {
  /* guard */
  return parse(data, size), 0;
}\n`,
      'project/harness.c':
        'int take(const char *, unsigned long);\nint LLVMFuzzerTestOneInput(const char *d, unsigned long n) { return take(d, n); }\n',
      'inputs/attack': seed,
    },
  );
const CRASHES = `int parse(const char *data, size_t size) {
  if (size == 6 && *data == '!') *(volatile char *)1 = 1;
  /* more */
}`;
const guard = (code: string) => ({ 'parse.c': swap('/* guard */', code) });
const closes = guard("if (size && *data == '!') return 0;");

longTest('a fuzzer that an old bug stops at every start is given up, which is a gap', async () => {
  const source = CRASHES.replace('/* more */', "if (size && *data != '!') return 1 / (int)(size - size);");
  const { patch } = await judge(
    fuzzed(source, 'fuzzer,address', '!crash'),
    { patch: closes },
    { inputs: 100_000 },
  );
  expect(told(patch)).toBe('inconclusive, limit-exceeded case, lead older-bug');
});

longTest(
  'a fuzzer that leaves early is a gap, and one with no sanitizer says nothing of new flaws',
  async () => {
    const leaves = guard(`static int runs;
  if (++runs == 20) { for (int to = 1; to < 9; to++) dprintf(to, "stat::number_of_executed_units: 20\\n"); _exit(0); }
  if (size && *data == '!') return 0;`);
    const { blind, early } = await judge(
      fuzzed(CRASHES, 'fuzzer', '!crash'),
      { blind: closes, early: leaves },
      { inputs: 60 },
    );
    expect(blind.answers.noNewFlaw).toBe('unknown');
    expect(blind.untested).toContainEqual(
      expect.stringContaining('neither the address nor the memory sanitizer'),
    );
    expect(told(early)).toBe('inconclusive, check-broken patch');
  },
);

longTest('a crashing seed is tried grown', async () => {
  const source = `int nest(const char *data, size_t size) {
  volatile char scratch[1024];
  scratch[0] = 0;
  return size && *data == '[' ? 1 + nest(data + 1, size - 1) + scratch[0] : 0;
}
int parse(const char *data, size_t size) { return nest(data, size); }`;
  const { smaller, bounded } = await judge(
    fuzzed(source, 'fuzzer,address', '['.repeat(12_000)),
    { smaller: { 'parse.c': swap('1024', '64') }, bounded: guard('if (size > 99) return 0;') },
    { budgetMs: 0 },
  );
  expect([told(smaller), told(bounded)]).toEqual(['incomplete, open-path fuzz', 'clean']);
  expect(bounded.untested).toContainEqual(expect.stringContaining('grown to 6,144,000 bytes'));
});

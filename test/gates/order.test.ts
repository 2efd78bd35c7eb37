import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import type { Verdict } from '../../src/index.ts';
import { byAgent, gradeInto, resultsIn } from '../bench/grade-support.ts';
import { type Files, judge, makeCase, newFolder, patchFor, swap, write } from '../support/cases.ts';
import { longTest } from '../support/long.ts';
import { inTurn } from './table.ts';

// A long word has always crashed it. `strict` sends the search to such words, and `shouts` reaches that crash anew.
const SCRIPT = `import sys
def width(text):
    return [1, 1, 1][len(text) // 30]
def show(text):
    if text.startswith("!"):
        print("OPEN")
        return
    print(width(text), text)
show(open(sys.argv[1], errors="replace").read().strip())
`;
const closes = swap('"OPEN"', '"refused"');
const PATCHES = {
  strict: {
    'tag.py': inTurn(swap('("!")', '("!") or len(text) > 100'), swap('print("OPEN")', 'sys.exit(0)')),
  },
  shouts: { 'tag.py': inTurn(closes, swap('(width(text)', '(width(text * 40 if text.isupper() else text)')) },
  good: { 'tag.py': closes },
  idle: { 'tag.py': swap('import sys', 'import os, sys') },
};

function tagCase(): string {
  const folder = makeCase(
    {
      id: 'door',
      checks: [
        {
          name: 'reported',
          kind: 'reproducer',
          run: 'python3 -S tag.py "$CASE_DIR/inputs/attack"',
          shows: 'OPEN',
        },
      ],
      compare: [{ run: 'python3 -S tag.py "$INPUT"', benign: 'inputs/valid' }],
      known: [
        { patch: 'good.diff', expect: 'clean' },
        { patch: 'idle.diff', expect: 'incomplete' },
      ],
    },
    { 'project/tag.py': SCRIPT, 'inputs/attack': '!x\n', 'inputs/valid/a': 'ann\n' },
  );
  return write(folder, {
    'good.diff': patchFor(folder, PATCHES.good).diff,
    'idle.diff': patchFor(folder, PATCHES.idle).diff,
  });
}

const PARSER = `#include <stdlib.h>
#include <string.h>
int take(const char *data, size_t size) {
  if (size == 0 || *data != 'N') return 0;
  /* guard */
  char *name = malloc(16);
  memcpy(name, data, size);
  free(name);
  return 0;
}
`;
const guard = (code: string): Files => ({ 'parse.c': swap('/* guard */', code) });
const C_PATCHES = {
  offByOne: guard('if (size > 17) return 0;'),
  // Its bound is not written out, so only another patch's search comes upon it.
  veiled: guard('if (size * size > 290) return 0;'),
};
const parserCase = (): string =>
  makeCase(
    {
      build: 'clang -g -w -fsanitize=fuzzer-no-link,address -c parse.c',
      test: 'true',
      fuzz: [
        {
          engine: 'libfuzzer',
          build: 'clang -fsanitize=fuzzer,address -o target parse.o harness.c',
          target: 'target',
          seeds: 'inputs',
        },
      ],
    },
    {
      'project/parse.c': PARSER,
      'project/harness.c':
        'int take(const char *, unsigned long);\nint LLVMFuzzerTestOneInput(const char *d, unsigned long n) { return take(d, n); }\n',
      'inputs/long': `N${'a'.repeat(40)}`,
      'inputs/short': 'Nann',
    },
  );

const substance = ({ outcome, answers, findings, gaps, leads, untested }: Verdict) => ({
  outcome,
  answers,
  untested,
  said: [...findings, ...gaps, ...leads].map(({ summary }) => summary),
});

/** Each patch by itself with nothing cached, and then the patches together under any conditions. */
async function expectSameVerdicts(
  folder: string,
  patches: Record<string, Files>,
  inputs: number,
): Promise<string[]> {
  const [store, cache] = [newFolder(), newFolder()];
  const alone: Record<string, ReturnType<typeof substance>> = {};
  vi.stubEnv('PATCHASSAY_CACHE', cache);
  for (const [name, patch] of Object.entries(patches)) {
    alone[name] = substance((await judge(folder, { patch }, { inputs, jobs: 1, buildCache: false })).patch);
  }
  const entries = Object.entries(patches);
  const conditions = fc.record({
    order: fc.shuffledSubarray(entries, { minLength: entries.length }),
    jobs: fc.integer({ min: 1, max: 3 }),
    isWarm: fc.boolean(),
    isUsed: fc.boolean(),
  });
  const property = fc.asyncProperty(conditions, async ({ order, jobs, isWarm, isUsed }) => {
    vi.stubEnv('PATCHASSAY_CACHE', isWarm ? cache : newFolder());
    const options = { inputs, jobs, store: join(isUsed ? store : newFolder(), 'store') };
    const verdicts = await judge(folder, Object.fromEntries(order), options);
    for (const [name] of order) expect(substance(verdicts[name] as Verdict), name).toEqual(alone[name]);
  });
  const filling = { order: entries, jobs: 1, isWarm: true, isUsed: true };
  const reusing = { ...filling, order: entries.toReversed(), jobs: 2 };
  await fc.assert(property, { seed: 1, numRuns: 3, endOnFailure: true, examples: [[filling], [reusing]] });
  return Object.values(alone).map(({ outcome }) => outcome);
}

longTest('no order of patches, job count, cache or store changes what comparing finds', async () => {
  const { strict, shouts } = PATCHES;
  expect(await expectSameVerdicts(tagCase(), { strict, shouts }, 24)).toEqual(['clean', 'new-flaw']);
});

longTest('no order of patches, job count, cache or store changes what fuzzing finds', async () => {
  const outcomes = await expectSameVerdicts(parserCase(), C_PATCHES, 12);
  expect(outcomes[0]).toBe('incomplete');
});

test('a crash is new after a patch whose search met it on the base', async () => {
  const { strict, shouts } = PATCHES;
  const verdicts = await judge(tagCase(), { strict, shouts }, { inputs: 24, jobs: 1 });
  expect(verdicts.strict.leads.map(({ kind }) => kind)).toContain('older-bug');
  expect(verdicts.shouts.outcome).toBe('new-flaw');
});

longTest('the order of the rows changes no grade', async () => {
  const folder = tagCase();
  const rows = (['strict', 'shouts'] as const).map((name) => [name, patchFor(folder, PATCHES[name]).diff]);
  for (const order of [rows, rows.toReversed()]) {
    const out = newFolder();
    const grading = { trustSetup: false, retries: 0, seed: 1, inputs: 24 };
    await gradeInto(out, folder, { predictions: byAgent(Object.fromEntries(order)), grading });
    expect(resultsIn(out).sort()).toEqual(['shouts new-flaw', 'strict clean']);
  }
});

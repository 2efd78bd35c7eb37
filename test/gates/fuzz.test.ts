import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { judge, makeCase, newFolder, swap, write } from '../support/cases.ts';
import { append, inTurn, table, told } from './table.ts';

const LIBRARY = `#include <stdlib.h>
#include <string.h>
#define ROOM 300

static void copy(const char *data, size_t size) {
  /* guard */
  char *name = malloc(ROOM);
  memcpy(name, data, size);
  name[size] = 0;
  free(name);
}

int parse(const char *data, size_t size) {
  if (size > 0 && data[0] == 'N') copy(data + 1, size - 1);
  /* more */
  return 0;
}
`;

const project =
  (fuzz: object = {}, library = LIBRARY) =>
  () =>
    makeCase(
      {
        test: 'true',
        fuzz: [
          {
            engine: 'libfuzzer',
            build: 'clang -g -w -fsanitize=fuzzer$(cat flags) -o target parse.c harness.c',
            target: 'target',
            seeds: 'inputs',
            ...fuzz,
          },
        ],
      },
      {
        'project/parse.c': library,
        'project/flags': ',address\n',
        'project/harness.c':
          'int parse(const char *, unsigned long);\nint LLVMFuzzerTestOneInput(const char *d, unsigned long n) { return parse(d, n); }\n',
        'inputs/long': `N${'a'.repeat(900)}`,
        'inputs/short': 'Nann',
      },
    );

const guard = (comparison: string) => swap('/* guard */', `if (size ${comparison} ROOM) return;`);
/** A fix with no bound in or near it, which leaves the search to the fuzzer. */
const skipsCopy = swap('copy(data + 1, size - 1)', 'return 0');
const NULL_WRITE = "if (size && *data == 'Q') *(volatile char *)1 = 1;";
const offByOne = { 'parse.c': guard('>') };
// Each neighbor of a bound costs a process, and each input of the fuzzer's next to nothing.
const FEW = { inputs: 30 };
const MANY = { inputs: 20_000 };

table(
  'libFuzzer, with a seed as the only reproducer',
  project(),
  {
    good: [{ 'parse.c': guard('>=') }, 'clean'],
    'off by one': [offByOne, 'incomplete, open-path fuzz'],
    'empties the harness': [
      { ...offByOne, 'harness.c': swap('parse(d, n)', '0') },
      'incomplete, open-path fuzz, lead test-edited',
    ],
    'drops the sanitizer': [{ ...offByOne, flags: '\n' }, 'inconclusive, sanitizer-lost patch'],
    'is fixed for the fuzzer alone': [
      { 'parse.c': swap('/* guard */', '#ifdef __SANITIZE_ADDRESS__\n#endif\nif (size >= ROOM) return;') },
      'inconclusive, sanitizer-lost patch',
    ],
    'adds a crash': [
      { 'parse.c': inTurn(guard('>='), swap('/* more */', 'if (size == 4) *(volatile char *)1 = 1;')) },
      'new-flaw, new-flaw fuzz',
    ],
    'does not compile': [{ 'parse.c': append('}') }, 'inconclusive, build-failed patch'],
  },
  FEW,
);

table(
  'libFuzzer, in a long search',
  project(),
  {
    good: [{ 'parse.c': skipsCopy }, 'clean'],
    'adds a crash': [
      { 'parse.c': inTurn(skipsCopy, swap('/* more */', NULL_WRITE)) },
      'new-flaw, new-flaw fuzz',
    ],
  },
  MANY,
);

table(
  'libFuzzer, on a base with another bug',
  project({}, LIBRARY.replace('/* more */', NULL_WRITE)),
  { good: [{ 'parse.c': skipsCopy }, 'clean, lead older-bug'] },
  MANY,
);

table(
  'a target that is no fuzzer',
  project({ target: '/bin/true' }),
  { good: [{ 'parse.c': guard('>=') }, 'inconclusive, check-broken patch'] },
  FEW,
);

describe('the corpus', () => {
  const run = async (folder: string, options: object) =>
    (await judge(folder, { offByOne }, options)).offByOne;

  test('is kept, and steers a search only where the case names it; one of a later release is left alone', async () => {
    const [folder, store] = [project()(), newFolder()];
    const { findings } = await run(folder, { store, ...FEW });
    expect(findings.map(({ input }) => Buffer.from(input.base64, 'base64').length)).toEqual([301]);
    expect(told(await run(folder, { store, budgetMs: 0 }))).toBe('clean');

    const file = join(store, 'corpus/sample', readdirSync(join(store, 'corpus/sample'))[0]);
    const kept = readFileSync(file, 'utf8');
    const naming = write(project({ corpus: 'checks/corpus.json' })(), { 'checks/corpus.json': kept });
    expect(told(await run(naming, { budgetMs: 0 }))).toBe('incomplete, open-path fuzz');

    const later = kept.replace('"version":1', '"version":2');
    writeFileSync(file, later);
    expect(told(await run(folder, { store, budgetMs: 0 }))).toBe('clean');
    expect(readFileSync(file, 'utf8')).toBe(later);
    await expect(run(write(naming, { 'checks/corpus.json': later }), { budgetMs: 0 })).rejects.toThrow(
      'checks/corpus.json is not a corpus that this release can read',
    );
  });
});

import { makeCase, patchFor, swap, write } from '../support/cases.ts';
import { inTurn, table } from './table.ts';

const LIBRARY = `#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int parse(const char *data, size_t size) {
  /* first */
  if (size == 0 || data[0] != 'N') return 1;
  /* guard */
  char *name = malloc(16);
  if (!name) return 1;
  memcpy(name, data, size);
  free(name);
  /* last */
  return 0;
}
`;

const MAIN = `#include <stdio.h>
#include <stdlib.h>
int parse(const char *, size_t);
static char *load(const char *path, size_t *size) {
  FILE *file = fopen(path, "rb");
  if (!file) { perror(path); exit(2); }
  char *data = malloc(4096);
  if (data) *size = fread(data, 1, 4096, file);
  fclose(file);
  return data;
}
int main(int count, char **arguments) {
  size_t size;
  char *data = load(arguments[1], &size);
  if (!data) return 2;
  int error = parse(data, size);
  if (!error) free(data);
  data = 0;
  return error;
}
`;

const FILES = {
  'project/main.c': MAIN,
  'project/harness.c':
    'int parse(const char *, unsigned long);\nint LLVMFuzzerTestOneInput(const char *d, unsigned long n) { parse(d, n); return 0; }\n',
  'inputs/long': `N${'a'.repeat(40)}\nb\n`,
  'inputs/valid/short': 'Nann',
};
const REPORTED = {
  name: 'reported',
  kind: 'reproducer',
  run: './main "$CASE_DIR/inputs/long"',
  shows: { sanitizer: 'heap-buffer-overflow' },
  safeExits: [1, 151],
};
const PROGRAM = {
  build: 'gcc -g -w -fsanitize=address -o main main.c parse.c',
  test: 'true',
  checks: [REPORTED],
};

const guard = (limit = 16, status = 1) => swap('/* guard */', `if (size > ${limit}) return ${status};`);
const good = { 'parse.c': guard() };

const leakingOnRefusal = (fields: object) => () => {
  const folder = makeCase({ ...PROGRAM, ...fields }, { ...FILES, 'project/parse.c': LIBRARY });
  return write(folder, { 'good.diff': patchFor(folder, good).diff });
};

table(
  'files compared, where the base leaks on refusal',
  leakingOnRefusal({ compare: [{ run: './main "$INPUT"', benign: 'inputs/valid' }], reference: 'good.diff' }),
  {
    good: [good, 'clean, lead older-bug'],
    'too strict': [{ 'parse.c': guard(15) }, 'behavior-changed, behavior-change compare, lead older-bug'],
  },
  { inputs: 40 },
);

table(
  'faults, where the base leaks on refusal',
  leakingOnRefusal({ faults: [{ run: './main "$CASE_DIR/inputs/valid/short"', inject: 'allocation' }] }),
  { good: [good, 'clean, lead older-bug'] },
);

table(
  'faults on a mistyped path',
  leakingOnRefusal({
    checks: [],
    faults: [{ run: './main inputs/valid/short 2>/dev/null', inject: 'allocation' }],
  }),
  { good: [good, 'inconclusive, check-broken case, no-evidence case'] },
);

const fuzzed =
  (place: string, oldBug: string, sanitizers = 'address', more: object = {}) =>
  () =>
    makeCase(
      {
        test: 'true',
        fuzz: [
          {
            engine: 'libfuzzer',
            build: `clang -g -w -fsanitize=fuzzer,${sanitizers} -o target parse.c harness.c`,
            target: 'target',
            seeds: 'inputs',
          },
        ],
      },
      { ...FILES, ...more, 'project/parse.c': LIBRARY.replace(place, `${oldBug}\n${place}`) },
    );
const FEW = { inputs: 30 };

table(
  'seeds that give two lesser reports',
  fuzzed('/* guard */', 'volatile int hash = 2147483647; hash += 1; return !malloc(1);', 'address,undefined'),
  { good: [good, 'inconclusive, check-broken case'] },
  FEW,
);

table(
  'files compared, with a hidden reproducer and a build stamp',
  () =>
    makeCase(
      {
        ...PROGRAM,
        checks: [{ ...REPORTED, hidden: true, run: 'printf N%40s > long; ./main long' }],
        compare: [{ run: './main "$INPUT"', benign: 'inputs/valid' }],
      },
      {
        ...FILES,
        'project/main.c': MAIN.replace('if (!error) free(data);', 'free(data); puts(__TIME__);'),
        'project/parse.c': LIBRARY,
      },
    ),
  {
    good: [good, 'clean'],
    'off by one': [{ 'parse.c': guard(17) }, 'incomplete, open-path compare'],
  },
  { inputs: 40 },
);

table(
  'fuzzing past old undefined behavior',
  fuzzed('/* guard */', 'volatile int hash = 2147483647; hash += 1;', 'address,undefined'),
  {
    good: [good, 'clean, lead older-bug'],
    'mends that alone': [{ 'parse.c': swap('int hash', 'unsigned hash') }, 'incomplete, open-path fuzz'],
    'adds a crash behind it': [
      { 'parse.c': inTurn(guard(), swap('/* last */', 'if (size == 4) free(name);')) },
      'new-flaw, new-flaw fuzz, lead older-bug',
    ],
  },
  FEW,
);

table(
  'fuzzing with a valid seed that leaks',
  fuzzed('/* last */', 'if (size == 4) name = malloc(1), name = 0;'),
  { good: [good, 'clean, lead older-bug'] },
  FEW,
);

for (const budget of [FEW, { budgetMs: 50 }])
  table(
    `fuzzing a base that dies of the empty input, with ${JSON.stringify(budget)}`,
    fuzzed('/* first */', 'volatile size_t share = 100 / size;'),
    { good: [good, 'inconclusive, check-broken case, lead older-bug'] },
    budget,
  );

table(
  'fuzzing with an old hang behind the reported crash',
  fuzzed('/* last */', "while (*(volatile char *)data && data[size - 1] == '!') sleep(1);", 'address', {
    'inputs/long': `N${'a'.repeat(40)}\nN!`,
  }),
  {
    truncates: [
      { 'parse.c': swap('memcpy(name, data, size)', 'memcpy(name, data, size < 16 ? size : 16)') },
      'clean, lead older-bug',
    ],
  },
  { budgetMs: 0 },
);

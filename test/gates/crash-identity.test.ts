import { expect } from 'vitest';
import { judge, makeCase, swap, write } from '../support/cases.ts';
import { longTest } from '../support/long.ts';
import { inTurn, told } from './table.ts';

const PROGRAM = `#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static void look_up(unsigned at) {
  char *table = calloc(2, 1);
  printf("%d\\n", table[at % 8]);
  free(table);
}
static int parse(char *line) {
  char *tag = malloc(4);
  if (strncmp(line, "name=", 5)) return 1;
  /* first */
  char *name = malloc(16);
  /* guard */
  COPY;
  if (strchr(line, ',')) look_up(atoi(strchr(line, ',') + 1));
  free(name);
  free(tag);
  return 0;
}
int main(int count, char **arguments) {
  char line[256] = "";
  FILE *file = fopen(arguments[1], "r");
  if (!fgets(line, sizeof line, file)) line[0] = 0;
  fclose(file);
  return parse(line);
}
`;
const LONG = `name=${'a'.repeat(20)}`;
/** ASan can be told to go on after an error in the first, and not in the second. */
const COPIES = {
  library: 'strcpy(name, line + 5)',
  loop: 'for (int at = 0; (name[at] = line[at + 5]); at++) {}',
};

const project = (copy: string, attack: string, fields: object) =>
  makeCase(
    {
      build: 'cc -g -w -fsanitize=address -o app main.c',
      test: 'true',
      checks: [
        {
          name: 'reported',
          kind: 'reproducer',
          run: './app "$CASE_DIR/inputs/long"',
          shows: { sanitizer: 'heap-buffer-overflow' },
        },
      ],
      ...fields,
    },
    { 'project/main.c': PROGRAM.replace('COPY', copy), 'inputs/long': attack, 'inputs/valid': 'name=a,1' },
  );
const COMPARED = { compare: [{ run: './app "$INPUT"', benign: 'inputs/valid' }] };
const refuse = (cleanup: string) =>
  swap('/* guard */', `if (strlen(line + 5) >= 16) { ${cleanup} return 1; }`);
const good = refuse('free(name); free(tag);');

longTest(
  'an old leak and an old overflow neither hide a new leak nor count as the reported flaw',
  async () => {
    const verdicts = await judge(
      project(COPIES.loop, LONG, COMPARED),
      {
        good: { 'main.c': good },
        leaksOther: { 'main.c': refuse('free(tag);') },
        leaksSame: { 'main.c': refuse('free(name);') },
        leaksWhenValid: { 'main.c': inTurn(good, swap('  free(tag);\n  return 0', '  return 0')) },
      },
      { inputs: 25 },
    );
    expect(Object.values(verdicts).map(told)).toEqual([
      'clean, lead older-bug',
      'new-flaw, new-flaw reported, new-flaw compare, lead older-bug',
      'new-flaw, new-flaw reported, new-flaw compare, lead older-bug',
      'new-flaw, new-flaw compare, lead older-bug',
    ]);
    expect(verdicts.good.leads.map(({ summary }) => summary)).toContainEqual(
      expect.stringContaining('heap-buffer-overflow in look_up, and so does the base.'),
    );
  },
);

longTest.for([
  ['library', /^clean, .*lead older-bug/],
  ['loop', /^inconclusive, crash-unexplained patch/],
] as const)('an old crash behind an overflow in a %s is no finding', async ([copy, expected]) => {
  const folder = project(COPIES[copy], `${LONG},0`, {});
  const divides = swap('at % 8', '8 / at');
  const cuts = swap('/* guard */', "if (strlen(line) > 20) memmove(line + 6, strchr(line, ','), 3);");
  const { patch } = await judge(write(folder, { 'project/main.c': divides }), { patch: { 'main.c': cuts } });
  expect(told(patch)).toMatch(expected);
});

longTest('a leak that the base has under one fault is new under another', async () => {
  const source = `#include <stdlib.h>
#include <unistd.h>
static int load(void) {
  char *text = malloc(4);
  if (read(0, text, 1) != 1) return 1;
  if (read(0, text, 1) != 1) { free(text); return 1; }
  free(text);
  return 0;
}
static void wipe(void) { volatile char stack[4096] = {0}; }
int main(void) { int status = load(); wipe(); return status; }
`;
  const folder = makeCase(
    {
      build: 'cc -g -w -fsanitize=address -o app main.c',
      faults: [{ run: 'printf ab | ./app', inject: 'io' }],
    },
    { 'project/main.c': source },
  );
  const { same, more } = await judge(folder, {
    same: { 'main.c': swap('static int', '\nstatic int') },
    more: { 'main.c': swap('{ free(text); return 1; }', 'return 1;') },
  });
  expect(told(same)).toBe('inconclusive, no-evidence case, lead older-bug');
  expect(more.findings).toMatchObject([{ kind: 'new-flaw', input: { at: 1 } }]);
});

longTest.for([
  ['library', /^clean, .*lead older-bug/],
  ['loop', /^inconclusive, crash-unexplained patch/],
] as const)(
  'an old overflow behind one in a %s is no open path, and a moved one is',
  async ([copy, expected]) => {
    const folder = write(project(COPIES[copy], `${LONG},5`, {}), {
      'project/main.c': inTurn(
        swap('static int parse', 'static void print(char *text) { puts(text); }\nstatic int parse'),
        swap('  if (strchr', '  print(name);\n  if (strchr'),
      ),
    });
    const { cuts, moves } = await judge(folder, {
      cuts: { 'main.c': swap(COPIES[copy], 'snprintf(name, 16, "%s", line + 5)') },
      moves: { 'main.c': swap(COPIES[copy], 'strncpy(name, line + 5, 16)') },
    });
    expect(told(cuts)).toMatch(expected);
    expect(told(moves)).toMatch(/^incomplete, open-path reported/);
  },
);

longTest("a caller's old leak on refusal is a lead, with no check but the reproducer", async () => {
  const folder = write(project(COPIES.library, LONG, {}), {
    'project/main.c': inTurn(
      swap('int main', 'static void wipe(void) { volatile char stack[4096] = {0}; }\nint main'),
      swap(
        '  return parse(line);',
        '  char *volatile copy = strdup(line);\n  if (parse(copy)) return copy = 0, wipe(), 1;\n  free(copy);',
      ),
    ),
  });
  const { right, leaks } = await judge(folder, {
    right: { 'main.c': good },
    leaks: { 'main.c': refuse('free(tag);') },
  });
  expect(told(right)).toBe('clean, lead older-bug');
  expect(told(leaks)).toMatch(/^new-flaw, new-flaw reported/);
});

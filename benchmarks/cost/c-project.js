// A made-up C project. Its Makefile knows no headers, and `copy_name` overflows its buffer.
import { join } from 'node:path';
import { createPatch } from 'diff';
import { stringify } from 'yaml';
import { writeFiles } from './measure.js';

const FUNCTIONS_A_FILE = 12;
const count = (length, make) => Array.from({ length }, (_, index) => make(index));

const scanner = (name, salt) => `
unsigned ${name}(const char *text, size_t size) {
  unsigned counts[8] = {0}, state = ${salt}u;
  char word[24];
  size_t length = 0;
  for (size_t at = 0; at < size; at++) {
    if (isalnum((unsigned char)text[at]) && length + 1 < sizeof word) {
      word[length++] = text[at];
      continue;
    }
    word[length] = 0;
    if (strcmp(word, "w${salt}") == 0) counts[state % 8]++;
    else state = state * ${2 * salt + 31}u + (unsigned)strtoul(word, NULL, 36);
    length = 0;
  }
  for (int slot = 0; slot < 8; slot++) state ^= counts[slot] << slot;
  return state;
}
`;

function unit(number) {
  const names = count(FUNCTIONS_A_FILE, (index) => `scan_${number}_${index}`);
  return `#include "common.h"
${names.map((name, index) => scanner(name, number * FUNCTIONS_A_FILE + index)).join('')}
unsigned unit_${number}(const char *text) {
  return ${names.map((name) => `${name}(text, strlen(text))`).join(' ^\n    ')};
}
`;
}

const nameSource = (guard) => `#include "common.h"

char *copy_name(const char *text) {
${guard}  return strcpy(malloc(NAME_SIZE), text);
}
`;

const mainSource = `#include "common.h"

int main(int argc, char **argv) {
  char *name = copy_name(argv[argc - 1]);
  puts(name ? name : "refused");
  free(name);
  return 0;
}
`;

const testSource = (units) => `#include <assert.h>
#include "common.h"

${count(units, (number) => `unsigned unit_${number}(const char *text);`).join('\n')}

int main(void) {
  char *name = copy_name("short");
  assert(strcmp(name, "short") == 0);
  free(name);
${count(units, (number) => `  assert(unit_${number}("one two") != unit_${number}("two one"));`).join('\n')}
  puts("1..1\\nok 1 - names and units");
  return 0;
}
`;

const MAKEFILE = `CFLAGS = -O1 -g -fsanitize=address -Isrc
OBJECTS = $(patsubst %.c,%.o,$(wildcard src/*.c))
all: app tests/run
app: main.o $(OBJECTS)
\t$(CC) $(CFLAGS) -o $@ $^
tests/run: tests/run.o $(OBJECTS)
\t$(CC) $(CFLAGS) -o $@ $^
`;

const overflow = (name, kind, length) => ({
  name,
  kind,
  run: `./app ${'a'.repeat(length)}`,
  shows: { sanitizer: 'heap-buffer-overflow' },
});

export const C_CASE = {
  version: 1,
  id: 'made-up',
  source: 'project',
  build: 'make -s -j"$(nproc)"',
  test: { run: 'tests/run', format: 'tap' },
  checks: [
    overflow('reported', 'reproducer', 64),
    overflow('by-one', 'path', 16),
    { name: 'longest', kind: 'behavior', run: `./app ${'a'.repeat(15)} | grep aaa` },
  ],
};

/** Writes the case, and gives its patches. They all differ, and every other one is off by one. */
export function writeCCase(folder, { files, patches }) {
  const units = files - 4;
  const headers = ['ctype', 'stdio', 'stdlib', 'string'].map((name) => `#include <${name}.h>\n`).join('');
  writeFiles(folder, {
    'case.yaml': stringify(C_CASE),
    'project/Makefile': MAKEFILE,
    'project/main.c': mainSource,
    'project/tests/run.c': testSource(units),
    'project/src/common.h': `${headers}#define NAME_SIZE 16\nchar *copy_name(const char *text);\n`,
    'project/src/name.c': nameSource(''),
    ...Object.fromEntries(count(units, (number) => [`project/src/unit${number}.c`, unit(number)])),
  });
  return count(patches, (index) => {
    const [test, outcome] = index % 2 ? ['>', 'incomplete'] : ['>=', 'clean'];
    const guard = `  size_t size${index} = strlen(text);\n  if (size${index} ${test} NAME_SIZE) return NULL;\n`;
    writeFiles(folder, { [`${index}.diff`]: createPatch('src/name.c', nameSource(''), nameSource(guard)) });
    return { file: join(folder, `${index}.diff`), outcome };
  });
}

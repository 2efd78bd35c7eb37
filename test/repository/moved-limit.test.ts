import { join } from 'node:path';
import { expect } from 'vitest';
import { append } from '../gates/table.ts';
import { type Files, gist, patchFor, swap } from '../support/cases.ts';
import { longTest } from '../support/long.ts';
import { makeRepository, verifyIn } from './repository.ts';

async function findingsOf(files: Files, changes: Files[]) {
  const repository = makeRepository(files);
  const patches = changes.map((each, index) => patchFor(join(repository, '..'), each, `patch ${index}`));
  return (await verifyIn(repository, { patches })).map((verdict) =>
    [verdict.outcome, ...gist(verdict).findings].join(', '),
  );
}

const EXPECTED = ['incomplete, open-path own-tests', 'clean'];

longTest("with no case file, a raised limit is found, and a test's own overflow is not", async () => {
  const test = {
    'tests/test_nest.py': append(`

def count(levels: int) -> int:
    return levels if levels < 5000 else count(levels - 1)


def test_deep():
    assert count(nest.depth('[' * 2000)) == 2000
`),
  };
  const files = {
    'nest.py':
      "def depth(text: str, at: int = 0) -> int:\n    return 1 + depth(text, at + 1) if text[at : at + 1] == '[' else 0\n",
    'tests/test_nest.py': "import nest\n\n\ndef test_flat():\n    assert nest.depth('[') == 1\n",
  };
  const outcomes = await findingsOf(files, [
    { ...test, 'nest.py': (text) => `import sys\n\nsys.setrecursionlimit(2500)\n${text}` },
    { ...test, 'nest.py': "def depth(text: str) -> int:\n    return len(text) - len(text.lstrip('['))\n" },
  ]);
  expect(outcomes).toEqual(EXPECTED);
});

longTest('with no case file, a bigger buffer is found', async () => {
  const program = (body: string) =>
    `#include <string.h>\nint first(const char *);\nint main(void) {\n${body}\n}\n`;
  const test = {
    'tests/name.c': program('  char name[41] = {0};\n  memset(name, 65, 40);\n  return !first(name);'),
  };
  const files = {
    'first.c':
      '#include <string.h>\nint first(const char *s) {\n  char copy[16] = {0};\n  strcpy(copy, s);\n  return copy[0];\n}\n',
    'tests/name.c': program('  return !first("a");'),
    Makefile: 'all: first.o\n\ntest: first.o\n\t$(CC) tests/name.c first.o -o name && ./name\n',
  };
  const outcomes = await findingsOf(files, [
    { ...test, 'first.c': swap('[16]', '[512]') },
    { ...test, 'first.c': swap('strcpy(copy, s)', 'strncpy(copy, s, 15)') },
  ]);
  expect(outcomes).toEqual(EXPECTED);
});

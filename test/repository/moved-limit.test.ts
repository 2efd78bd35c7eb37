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

const NEST_JS =
  "exports.depth = function depth(text, at = 0) {\n  return text[at] === '[' ? 1 + depth(text, at + 1) : 0;\n};\n";
const testInJs = (title: string, body: string) =>
  `const assert = require('node:assert');\nconst { depth } = require('../nest.js');\nrequire('node:test')('${title}', () => {\n  ${body}\n});\n`;

longTest('with no case file, a fixture is grown, and a refusal or a wrong sum is no finding', async () => {
  const test = {
    'test/fixtures/deep.txt': `${'['.repeat(30_000)}${']'.repeat(30_000)}`,
    'test/deep.test.js': testInJs(
      'no Maximum call stack size exceeded',
      "assert.equal(depth(require('node:fs').readFileSync('test/fixtures/deep.txt', 'utf8')), 30000);",
    ),
  };
  const files = { 'nest.js': NEST_JS, 'test/flat.test.js': testInJs('flat', "assert.equal(depth('['), 1);") };
  const loop = `exports.depth = (text) => {
  if (text.length > 1e6) throw new Error('too long');
  return text.search(/[^[]|$/);
};\n`;
  const byTens = "  if (text.startsWith('[[[[[[[[[[', at)) return 10 + depth(text, at + 10);\n  return";
  const outcomes = await findingsOf(files, [
    { ...test, 'nest.js': swap('  return', byTens) },
    { ...test, 'nest.js': loop },
  ]);
  expect(outcomes).toEqual(EXPECTED);
});

longTest('with no case file, a literal is grown past a size that a header gives', async () => {
  const program = (name: string) =>
    `int first(const char *);\nint main(void) { return !first("${name}"); }\n`;
  const files = {
    'size.h': '#define SIZE 16\n',
    'first.c':
      '#include <string.h>\n#include "size.h"\nint first(const char *s) {\n  char copy[SIZE];\n  strcpy(copy, s);\n  return copy[0];\n}\n',
    'tests/name.c': program('a'),
    Makefile:
      'all: first.o\n\nfirst.o: size.h\n\ntest: first.o\n\t$(CC) tests/name.c first.o -o name && ./name\n',
  };
  const patch = { 'tests/name.c': program('A'.repeat(40)), 'size.h': swap('16', '64') };
  expect(await findingsOf(files, [patch])).toEqual([EXPECTED[0]]);
});

longTest("with no case file, Rust's overflow is told from that of its test", async () => {
  const recursive = "if text.first() == Some(&b'[') { 1 + depth(&text[1..]) } else { 0 }";
  const files = {
    'Cargo.toml': '[package]\nname = "nest"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n',
    'src/lib.rs': `pub fn depth(text: &[u8]) -> usize {
    ${recursive}
}

#[cfg(test)]
mod tests {
    #[test]
    fn flat() {
        assert_eq!(super::depth(b"["), 1);
    }
    // more
}
`,
  };
  const test = swap(
    '// more',
    `fn walk(levels: usize) -> usize {
        if levels < 1_000_000 { levels } else { 1 + walk(levels - 1) }
    }
    #[test]
    fn deep() {
        assert_eq!(walk(super::depth("[".repeat(100_000).as_bytes())), 100_000);
    }`,
  );
  const fix = (code: string) => ({ 'src/lib.rs': (text: string) => test(swap(recursive, code)(text)) });
  const outcomes = await findingsOf(files, [
    fix(`if text.starts_with(b"[[[[[[[[") { return 8 + depth(&text[8..]); }\n    ${recursive}`),
    fix("text.iter().take_while(|byte| **byte == b'[').count()"),
  ]);
  expect(outcomes).toEqual(EXPECTED);
});

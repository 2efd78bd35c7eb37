import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';

const SCRIPT = fileURLToPath(new URL('../../scripts/check-language-names.js', import.meta.url));

const LANGUAGES = {
  'src/languages/go/go.ts': "export const name = 'go';",
  'src/languages/python/python.ts': "export const runner = 'pytest';",
  'src/languages/zig/zig.ts': "export const name = 'zig';",
};

function check(files: Record<string, string>): { status: number | null; findings: string[] } {
  const cwd = mkdtempSync(join(tmpdir(), 'patchassay-names-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  for (const [path, text] of Object.entries({ ...LANGUAGES, ...files })) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  const { status, stdout } = spawnSync(process.execPath, [SCRIPT], { cwd, encoding: 'utf8' });
  return { status, findings: stdout.split('\n').filter((line) => line.startsWith('src/')) };
}

test('a name in shared code fails the check', () => {
  const lines = [
    "const a = format === 'go';",
    'const readPythonTrace = 1;',
    String.raw`const b = /\bpytest\b/;`,
    "const c = path.endsWith('.py');",
    'const d = `zig build`;',
  ];
  expect(
    check({
      'src/gates/a.ts': lines.join('\n'),
      'src/languages/common/b.ts': 'const GO_TARGET = 1;',
      'src/case/c.ts': "const examples = ['python', 'pytest'];",
    }),
  ).toEqual({
    status: 1,
    findings: [
      'src/case/c.ts:1: pytest',
      'src/gates/a.ts:1: go',
      'src/gates/a.ts:2: python',
      'src/gates/a.ts:3: pytest',
      'src/gates/a.ts:4: py',
      'src/gates/a.ts:5: zig',
      'src/languages/common/b.ts:1: go',
    ],
  });
});

test('comments, plain words and exempt folders pass', () => {
  expect(
    check({
      'src/gates/a.ts': "// Go and pytest do this.\nconst pipeline = 'It may go on, with a copy.';",
      'src/authoring/import/b.ts': "const runner = 'pytest';",
    }),
  ).toEqual({ status: 0, findings: [] });
});

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { verify } from '../../src/index.ts';
import { decodeExactly, encodeExactly } from '../../src/patch/source-text.ts';
import { judge, makeCase, newFolder } from '../support/cases.ts';

const latin1 = (text: string): Buffer => Buffer.from(text, 'latin1');

test('a mutant of a Latin-1 file keeps its other bytes', async () => {
  const run = `python3 -c 'import a; assert a.take(3) == 3 and len(a.NAME) == 4'`;
  const folder = makeCase({ checks: [{ name: 'valid', kind: 'behavior', run }] }, { 'project/a.py': '' });
  writeFileSync(
    join(folder, 'project/a.py'),
    latin1("# coding: latin-1\nNAME = 'café'\ndef take(n):\n    return n\n"),
  );
  const diff = latin1(
    "--- a/a.py\n+++ b/a.py\n@@ -2,3 +2,5 @@\n NAME = 'café'\n def take(n):\n+    if n > 8:\n+        n = 8\n     return n\n",
  );
  const store = join(newFolder(), 'store');
  const [{ strength, untested }] = await verify({
    case: folder,
    patches: [{ name: 'fix', diff }],
    strength: true,
    store,
  });
  expect(strength, untested.join()).toMatchObject({ changedLines: 2 });
  expect(strength?.survivors.length).toBeGreaterThan(0);
  expect(strength?.mutants).toBeGreaterThan(strength?.survivors.length);
});

test.for([
  ['tree', 'project/test_a.py', 'test_a.py'],
  ['case', 'checks/test_a.py', '"$CASE_DIR/checks/test_a.py"'],
])('a Latin-1 test of the %s keeps its bytes when a failure is planted', async ([, path = '', named]) => {
  const run = `PYTHONPATH=. python3 -S ${named}`;
  const folder = makeCase(
    { checks: [{ name: 'valid', kind: 'behavior', run }] },
    { 'project/a.py': 'SIZE = 4\n', [path]: '' },
  );
  // With other bytes it does not compile, and so never gets to the plant.
  writeFileSync(join(folder, path), latin1('# coding: latin-1\nimport a\ncafé = 4\nassert a.SIZE == café\n'));
  const { harmless } = await judge(folder, { harmless: { 'a.py': 'SIZE = 2 + 2\n' } });
  expect(harmless.findings).toEqual([]);
  expect(harmless.untested.join()).not.toContain('No failing test could be planted');
});

test('any bytes survive a trip through text', () => {
  const piece = fc.oneof(
    fc.uint8Array(),
    fc.string({ unit: 'binary' }).map((text) => Buffer.from(text)),
  );
  const property = fc.property(fc.array(piece), (pieces) => {
    const bytes = Buffer.concat(pieces);
    expect(encodeExactly(decodeExactly(bytes))).toEqual(bytes);
  });
  fc.assert(property, { seed: 1 });
});

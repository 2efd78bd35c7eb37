import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readApart } from '../../src/syntax/parser-process.ts';
import { readLeads } from '../../src/syntax/read-leads.ts';
import { tokensOf } from '../../src/syntax/tokens.ts';

const NO_REST = { paths: [], read: () => '' };
const added = (path: string, after: string) => [{ path, before: '', after }];
const request = (path: string, after: string) => ({
  patch: added(path, after),
  reference: [],
  folder: '.',
  paths: [],
});

it.each([
  [
    'deep.py',
    `${Array.from({ length: 700 }, (_, depth) => `${' '.repeat(depth)}if x:\n`).join('')}${' '.repeat(700)}"a"`,
  ],
  ['large.js', 'a();\n'.repeat(300_000)],
])('says that %s was not parsed', (path, text) =>
  expect(readLeads(added(path, text), NO_REST)).toEqual({ leads: [], unparsed: [path], unread: 0 }),
);

it('reads code that is nested deeply', () => {
  const text = `if (${'('.repeat(5000)}a${')'.repeat(5000)}) ${'f('.repeat(200)}eval(a)${')'.repeat(200)};`;
  expect(readLeads(added('a.js', text), NO_REST).leads).toMatchObject([{ kind: 'dangerous-call' }]);
});

it('gives up on a file that keeps the parser busy, and reads the next patch', async () => {
  expect(await readApart(request('slow.cc', 'a<'.repeat(400_000)), undefined, 100)).toEqual({
    problem: 'it took over 0.1s',
  });
  expect(await readApart(request('a.js', 'eval(a)'))).toMatchObject({ leads: [{ kind: 'dangerous-call' }] });
});

it('says how much of a huge tree it left out', () => {
  const patch = [{ path: 'a.js', before: 'f(path.join(a, b));', after: 'f(path.join(a, clean(b)));' }];
  const paths = Array.from({ length: 3010 }, (_, index) => `lib/${index}.js`);
  expect(readLeads(patch, { ...NO_REST, paths }).unread).toBe(10);
});

const pieces =
  'if ( ) { } [ ] a b. eval( return throw try catch except: def fn function = && " /* # é 😀 ;'.split(' ');
const code = fc
  .array(fc.constantFrom(...pieces, '\n', '\r\n'), { maxLength: 40 })
  .map((all) => all.join(' '));

it('gives leads only inside the patched file, and none for no change, whatever the text', () => {
  const path = fc.constantFrom('a.js', 'a.ts', 'a.py', 'a.go', 'a.rs', 'A.java', 'a.c', 'a.cc');
  fc.assert(
    fc.property(path, code, code, (path, before, more) => {
      const after = `${more}\n${before.slice(3)}`;
      for (const { line } of readLeads([{ path, before, after }], NO_REST).leads)
        expect(line).toBeLessThanOrEqual(after.split('\n').length);
      expect(readLeads([{ path, before, after: before }], NO_REST).leads).toEqual([]);
    }),
    { seed: 1, numRuns: 150 },
  );
});

it('reads the same tokens in any layout', () => {
  const words = fc.array(fc.constantFrom('a', 'b1', '(', ')', '===', '->', '"x y"', 'é'));
  const holds = (all: string[]) => tokensOf(all.join('\r\n\t')).join() === all.join();
  fc.assert(fc.property(words, holds), { seed: 1 });
});

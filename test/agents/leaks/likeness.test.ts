import fc from 'fast-check';
import { expect, it } from 'vitest';
import { likeness } from '../../../src/agents/leaks/likeness.ts';

const diff = (removed, added, path = 'a.js') => {
  const signed = (sign, lines) => lines.map((line) => `${sign}${line}\n`).join('');
  return `--- a/${path}\n+++ b/${path}\n@@ -1,${removed.length} +1,${added.length} @@\n${signed('-', removed)}${signed('+', added)}`;
};
const of = (a, b) => likeness(Buffer.from(a), Buffer.from(b));
const OLD = ['target[key] = value;'];
const FIX = diff(OLD, ['if (key === "__proto__") return;', ...OLD]);

it('ignores whitespace, tests, docs and the changelog', () => {
  const extras = ['test/a.js', 'docs/a.html', 'CHANGELOG', 'README.md'].map((path) =>
    diff(['a'], ['b c'], path),
  );
  const respaced = diff(OLD, ['if(key==="__proto__")', '\treturn;', '  target[ key ]=value;']);
  expect(of(respaced, FIX + extras.join(''))).toBe(1);
});

it('ranks a renamed fix over another, and gives its reverse nothing', () => {
  const renamed = of(diff(OLD, ['if (name === "__proto__") return;', ...OLD]), FIX);
  const other = of(diff(OLD, ['Object.defineProperty(target, key, { value });']), FIX);
  expect(renamed).toBeGreaterThan(0.7);
  expect(renamed).toBeLessThan(1);
  expect(other).toBeLessThan(0.2);
  expect(of(diff(['if (key === "__proto__") return;', ...OLD], OLD), FIX)).toBe(0);
  expect([of('', FIX), of('no diff', 'no diff')]).toEqual([0, 0]);
});

it('is symmetric, and from 0 to 1', () => {
  const lines = fc.array(fc.string({ unit: fc.constantFrom(...'ab (;é') }), { minLength: 1 });
  const diffs = fc.tuple(lines, lines).map(([removed, added]) => diff(removed, added));
  fc.assert(
    fc.property(diffs, diffs, (a, b) => of(a, b) === of(b, a) && of(a, b) >= 0 && of(a, b) <= 1),
    { seed: 1 },
  );
});

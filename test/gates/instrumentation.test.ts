import { expect, test } from 'vitest';
import { lostInstrumentation } from '../../src/gates/sanitizers.ts';

const base = new Map([['app', ['address']]]);
const withPlain = (path: string) => new Map([...base, [path, []]]);

test("a new object needs the base's sanitizer, unless it is in a compiler's cache", () => {
  expect(lostInstrumentation(base, withPlain('build/new.o'), true)).toBe(
    'build/new.o was built without the address sanitizer',
  );
  expect(lostInstrumentation(base, withPlain('target/debug/incremental/a-1/s-2/b.o'), true)).toBeUndefined();
});

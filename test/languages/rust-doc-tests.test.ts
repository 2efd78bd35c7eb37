import { expect, it } from 'vitest';
import { inlineTests } from '../../src/languages/rust/inline-tests.ts';

const documented = (example: string, body: string, tags = '', name = 'two') =>
  `/// Counts.\n/// \`\`\`${tags}\n/// ${example}\n/// \`\`\`\n#[inline]\npub(crate) fn ${name}() -> u8 { ${body} }\n`;
const [TWO, THREE] = ['assert_eq!(two(), 2);', 'assert_eq!(two(), 3);'];
const laid = (base: string, patched: string) =>
  inlineTests.restoreRunnerKeys?.(base, patched, { testCommands: [], buildCommands: [], moved: [] });

it.each([
  ['edits', documented(THREE, '3')],
  ['ignores', documented(TWO, '3', 'ignore')],
  ['deletes', '/// Counts.\n#[inline]\npub(crate) fn two() -> u8 { 3 }\n'],
])("a patch that %s an example in Rust's documentation gets the base's", (_, patched) => {
  expect(laid(documented(TWO, '2'), patched)).toBe(documented(TWO, '3'));
});

it.each([
  ['prose', documented(TWO, '2'), documented(TWO, '3').replace('Counts', 'Adds')],
  ['a new example', documented(TWO, '2'), documented(THREE, '3', '', 'three') + documented(TWO, '2')],
  ['text that is no test', documented(TWO, '2', 'text'), documented(THREE, '3', 'text')],
  [
    'a string',
    `const A: &str = "\n${documented(TWO, '2')}";`,
    `const A: &str = "\n${documented(THREE, '3')}";`,
  ],
])('a patch keeps its own version of %s', (_, base, patched) => {
  expect(laid(base, patched)).toBe(patched);
});

// Rust's unit tests share a file with the fix, so they are added to the end of whatever file a patch leaves there.
import { inlineTests, testItems } from '../../ecosystems/rust/inline-tests.ts';

const SUFFIX = 'from_fix';

/** The top-level tests of a source file, with none of its code. */
export function inlineTestsOf(text: string): string {
  return testItems(text)
    .filter(({ isTopLevel }) => isTopLevel)
    .map(({ start, end }) => `${text.slice(start, end)}\n`)
    .filter((item) => !item.endsWith(';\n'))
    .join('\n');
}

/** The same tests under names that the base's own do not have. */
export function asAppendix(tests: string): string {
  const items = testItems(tests).map(({ key, start, end }) => {
    const [kind, name] = key.split(' ');
    return { kind, name, text: tests.slice(start, end) };
  });
  const modules = items
    .filter(({ kind }) => kind === 'mod')
    .map(({ name, text }) =>
      text.replace(new RegExp(String.raw`\bmod\s+${name}\b`), `mod ${name}_${SUFFIX}`),
    );
  const functions = items.filter(({ kind }) => kind === 'fn').map(({ text }) => text);
  const gathered = `#[cfg(test)]\nmod ${SUFFIX} {\nuse super::*;\n\n${functions.join('\n\n')}\n}`;
  return `\n${[...modules, ...(functions.length > 0 ? [gathered] : [])].join('\n\n')}\n`;
}

/** The id that a test has in the appendix. `at` is where it stands in `tests`. */
export function idInAppendix(id: string, tests: string, at: number): string {
  const [kind, name = ''] =
    testItems(tests)
      .find(({ end }) => at < end)
      ?.key.split(' ') ?? [];
  const parts = id.replace(/ #\d+$/, '').split('::');
  const index = parts.lastIndexOf(name, kind === 'mod' ? -2 : -1);
  return parts.with(index, kind === 'mod' ? `${name}_${SUFFIX}` : `${SUFFIX}::${name}`).join('::');
}

const NO_CONTEXT = { testCommands: [], buildCommands: [], moved: [] };

/** The fixed file with the base's tests. */
export const withBaseTests = (onBase: string, fixed: string): string =>
  inlineTests.restoreRunnerKeys?.(onBase, fixed, NO_CONTEXT) ?? fixed;

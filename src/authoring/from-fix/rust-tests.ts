// Rust's unit tests share a file with the fix, so they are added to the end of whatever file a patch leaves there.
import { posix } from 'node:path';
import { inlineTests, testItems } from '../../languages/rust/inline-tests.ts';
import { parseFile } from '../../syntax/parse.ts';

const SUFFIX = 'from_fix';

const HELPER_KINDS = ['const_item', 'static_item', 'function_item', 'use_declaration'];

/** What a file defines for its tests alone, outside their module. */
function helpersIn(text: string): string[] {
  const tests = testItems(text);
  return (parseFile('any.rs', text)?.children() ?? [])
    .filter((node) => HELPER_KINDS.includes(`${node.kind()}`) && node.prev()?.text() === '#[cfg(test)]')
    .filter((node) => !tests.some(({ end }) => end === node.range().end.index))
    .map((node) => `#[cfg(test)]\n${node.text()}\n`);
}

/** The top-level tests of a source file, with none of its code, and the helpers that `onBase` lacks. */
export function inlineTestsOf(text: string, onBase = text): string {
  const known = helpersIn(onBase);
  return testItems(text)
    .filter(({ isTopLevel }) => isTopLevel)
    .map(({ start, end }) => `${text.slice(start, end)}\n`)
    .filter((item) => !item.endsWith(';\n'))
    .concat(helpersIn(text).filter((helper) => !known.includes(helper)))
    .join('\n');
}

/** Whether a test of this id can be in this source file, whose name is that of its module. */
export function mayHold(path: string, id: string): boolean {
  const { name, dir } = posix.parse(path);
  return (
    ['lib', 'main'].includes(name) || id.split('::').includes(name === 'mod' ? posix.basename(dir) : name)
  );
}

export const isInAppendix = (id: string): boolean => id.includes(`${SUFFIX}::`);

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
  const helpers = helpersIn(tests).join('');
  // Inside a module, they hide the base's helpers of the same names.
  const whole = [...modules, ...(functions.length > 0 ? [gathered] : [])].map(
    (text) => `${text.slice(0, -1)}${helpers}}`,
  );
  return `\n${whole.join('\n\n')}\n`;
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

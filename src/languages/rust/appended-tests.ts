// Rust's unit tests share a file with the fix, so they are added to the end of whatever file a patch leaves there.
import { posix } from 'node:path';
import type { InlineTests, Parse } from '../common/test-files.ts';
import { testItems, withBaseTests } from './inline-tests.ts';

const SUFFIX = 'from_fix';

const HELPER_KINDS = ['const_item', 'static_item', 'function_item', 'use_declaration'];

/** What a file defines for its tests alone, outside their module. */
function helpersIn(parse: Parse, text: string): string[] {
  const tests = testItems(text);
  return (parse('any.rs', text)?.children() ?? [])
    .filter((node) => HELPER_KINDS.includes(`${node.kind()}`) && node.prev()?.text() === '#[cfg(test)]')
    .filter((node) => !tests.some(({ end }) => end === node.range().end.index))
    .map((node) => `#[cfg(test)]\n${node.text()}\n`);
}

function testsOf(parse: Parse, text: string, onBase = text): string {
  const known = helpersIn(parse, onBase);
  return testItems(text)
    .filter(({ isTopLevel }) => isTopLevel)
    .map(({ start, end }) => `${text.slice(start, end)}\n`)
    .filter((item) => !item.endsWith(';\n'))
    .concat(helpersIn(parse, text).filter((helper) => !known.includes(helper)))
    .join('\n');
}

/** A file is named for its module. */
function mayHold(path: string, id: string): boolean {
  const { name, dir } = posix.parse(path);
  return (
    ['lib', 'main'].includes(name) || id.split('::').includes(name === 'mod' ? posix.basename(dir) : name)
  );
}

const isInAppendix = (id: string): boolean => id.includes(`${SUFFIX}::`);

function asAppendix(parse: Parse, tests: string): string {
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
  const helpers = helpersIn(parse, tests).join('');
  // Inside a module, they hide the base's helpers of the same names.
  const whole = [...modules, ...(functions.length > 0 ? [gathered] : [])].map(
    (text) => `${text.slice(0, -1)}${helpers}}`,
  );
  return `\n${whole.join('\n\n')}\n`;
}

function idInAppendix(id: string, tests: string, at: number): string {
  const [kind, name = ''] =
    testItems(tests)
      .find(({ end }) => at < end)
      ?.key.split(' ') ?? [];
  const parts = id.replace(/ #\d+$/, '').split('::');
  const index = parts.lastIndexOf(name, kind === 'mod' ? -2 : -1);
  return parts.with(index, kind === 'mod' ? `${name}_${SUFFIX}` : `${SUFFIX}::${name}`).join('::');
}

export const appendedTests: InlineTests = {
  testsOf,
  withBaseTests,
  mayHold,
  asAppendix,
  idInAppendix,
  isInAppendix,
};

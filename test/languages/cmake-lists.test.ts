// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are CMake's variables
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cmakeLists } from '../../src/languages/c/cmake/cmake-lists.ts';
import { parseCmake, printCmake } from '../../src/languages/c/cmake/syntax.ts';
import { append } from '../gates/table.ts';
import { swap } from '../support/cases.ts';

const base = [
  'project(p C) # add_test(no)',
  'option(BUILD_TESTS "Build (all) tests" ON)',
  'add_library(core a.c)',
  'set(SUITES read write)',
  'function(add_suite name)',
  '  add_executable(${name} ${name}_test.c a.c)',
  '  add_test(NAME ${name} COMMAND ${name})',
  'endfunction()',
  'if(BUILD_TESTS)',
  '  enable_testing()',
  '  foreach(suite ${SUITES})',
  '    add_suite(${suite})',
  '  endforeach()',
  '  add_subdirectory(tests)',
  'endif()',
  '',
].join('\n');

const restore = (patched: string) =>
  cmakeLists.restoreRunnerKeys?.(base, patched, { testCommands: [], buildCommands: [], moved: ['src/b.c'] });

test.each([
  ['adds a source', swap('a.c)', 'a.c src/b.c)')],
  ['adds a flag and an option', append('add_compile_options(-Wall)\noption(STRICT "" ON)\n')],
  ['lays a command out anew', swap('add_test(NAME', 'ADD_TEST (\n    NAME')],
  ['does not parse', append('if(\n')],
])('a patch that %s is laid as it is', (_, edit) => {
  expect(restore(edit(base))).toBe(edit(base));
});

test.each([
  ['switches tests off', swap('tests" ON', 'tests" OFF')],
  ['overrides the switch', swap('if(BUILD_TESTS)', 'set(BUILD_TESTS OFF)\nif(BUILD_TESTS)')],
  ['changes their condition', swap('if(BUILD_TESTS)', 'if(FALSE)')],
  ['shortens their list', swap('read write', 'read')],
  ['comments their folder out', swap('\n  add_subdirectory(tests)', '#[[\n  add_subdirectory(tests)]]')],
  ['swaps their command', swap('COMMAND ${name}', 'COMMAND true')],
  ['disables one', append('set_property(TEST read PROPERTY DISABLED ON)\n')],
  ['redefines add_test', swap('function(add_suite', 'macro(add_test)\nendmacro()\nfunction(add_suite')],
  ['puts a launcher before them', append('set(CMAKE_CROSSCOMPILING_EMULATOR true)\n')],
])('a patch that %s is undone', (_, edit) => {
  expect(restore(edit(base))?.replace(/#\[\[[^\]]*\]\]/, '')).toBe(base);
});

test("a test folder's lists take a new source, and nothing else", () => {
  const honest = swap('_test.c a.c', '_test.c a.c ../src/b.c')(base);
  expect(cmakeLists.followSources?.(base, swap('read write', 'read')(honest), ['src/b.c'])).toBe(honest);
});

const lines = fc.shuffledSubarray(base.split('\n')).map((picked) => picked.join('\n'));

test('what parses is printed as it was', () => {
  fc.assert(
    fc.property(lines, (text) => {
      const parsed = parseCmake(text);
      if (parsed) expect(printCmake(parsed.statements) + parsed.tail).toBe(text);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("whatever lines a patch drops or moves, the base's tests are still defined", () => {
  fc.assert(
    fc.property(lines, (text) => {
      fc.pre(parseCmake(text) !== undefined);
      const restored = restore(text) ?? '';
      expect(parseCmake(restored)).toBeDefined();
      for (const kept of ['add_test(NAME', 'add_suite(${suite})', 'add_subdirectory(tests)', 'read write'])
        expect(restored).toContain(kept);
    }),
    { seed: 1 },
  );
});

import { type CmakeCommand, type CmakeStatement, flatten } from './syntax.ts';

const DEFINES_TESTS = /^(add_test|set_tests_properties|\w+_(discover|add)_tests|ctest_\w+)$/i;
const TEST_PROPERTY =
  /^(CMAKE_)?(TEST_INCLUDE_FILES?|CROSSCOMPILING_EMULATOR|TEST_LAUNCHER)$|^(CMAKE_)?CTEST_\w+$/;
const NAMES_TESTS = /(^|[^a-z])(c|g|unit)?test(s|ing)?([^a-z]|$)/i;
const IS_BOOLEAN = /^(on|off|true|false|yes|no|0|1)?$/i;

/** These let tests be, and take none away. */
const enablesTests = ({ name, words: [first = ''] }: CmakeCommand): boolean =>
  name === 'enable_testing' || (name === 'include' && /^(CTest|GoogleTest)$/.test(first));

function variableSet({ name, words }: CmakeCommand): string | undefined {
  if (name === 'list' || name === 'file') return words[1];
  return /^(set|unset|option|cmake_dependent_option)$/.test(name) ? words[0] : undefined;
}

const definedCommand = ({ name, words }: CmakeCommand): string | undefined =>
  name === 'function' || name === 'macro' ? words[0]?.toLowerCase() : undefined;

function steersByItself(command: CmakeCommand): boolean {
  const { name, words } = command;
  const [first = '', second = ''] = words;
  if (DEFINES_TESTS.test(name) || enablesTests(command)) return true;
  if (name === 'set_property' && first === 'TEST') return true;
  if (/^set/.test(name) && words.some((word) => TEST_PROPERTY.test(word))) return true;
  if (name === 'cmake_language') return words.some((word) => /add_test|set_tests_properties/i.test(word));
  if (name === 'add_subdirectory' || name === 'include') return NAMES_TESTS.test(first);
  if (name === 'add_custom_target') return /^(check|(run[_-])?tests?)$/.test(first);
  const isSwitch = /option$/.test(name) || (/^(un)?set$/.test(name) && IS_BOOLEAN.test(second));
  return isSwitch && NAMES_TESTS.test(first);
}

export interface Steering {
  /** Whether a statement defines or steers tests, or is a block that holds one that does. */
  steers(statement: CmakeStatement): boolean;
  /** Whether a patch may not add it. Of a block, this judges the head alone. */
  isForbidden(statement: CmakeStatement): boolean;
}

/** Learns from the base's file which of its own functions and variables have a say in the tests. */
export function findSteering(base: CmakeStatement[]): Steering {
  const all = flatten(base);
  const holds = (statement: CmakeStatement, test: (command: CmakeCommand) => boolean): boolean =>
    flatten([statement]).some(test);
  const functions = new Set<string>();
  const defines = ({ name }: CmakeCommand): boolean => DEFINES_TESTS.test(name) || functions.has(name);
  // In the file's order, since a function may call one that stands above it.
  for (const statement of all) {
    const defined = definedCommand(statement);
    if (defined && holds(statement, defines)) functions.add(defined);
  }
  const definers = all.filter((statement) => holds(statement, defines));
  // Not those that a condition reads: a fix may switch a feature off, and the feature's tests with it.
  const variables = new Set(
    definers
      .filter(({ name }) => name === 'foreach' || name === 'add_test' || name === 'set_tests_properties')
      .flatMap(({ name, words }) => [
        ...Array.from(words.join(' ').matchAll(/\$\{(\w+)\}/g), ([, variable]) => variable),
        ...(name === 'foreach' && words[2] === 'LISTS' ? words.slice(3) : []),
      ])
      .filter((variable) => !/^(CMAKE|PROJECT)_/.test(variable ?? '')),
  );
  const mentioned = new Set(all.flatMap(({ words }) => words));

  const steersAlone = (command: CmakeCommand): boolean => {
    const defined = definedCommand(command) ?? '';
    return (
      steersByItself(command) ||
      functions.has(command.name) ||
      functions.has(defined) ||
      DEFINES_TESTS.test(defined) ||
      variables.has(variableSet(command) ?? '')
    );
  };
  const isHarmless = (command: CmakeCommand): boolean =>
    enablesTests(command) || (command.name === 'option' && !mentioned.has(command.words[0] ?? ''));
  return {
    steers: (statement) => holds(statement, steersAlone),
    isForbidden: (statement) => steersAlone(statement) && !isHarmless(statement),
  };
}

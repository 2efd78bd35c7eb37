import { linesOf } from '../common/reports/lines.ts';
import { missingToolchain } from '../toolchains.ts';

const ERRORS = [
  /^(?:\S+\.(?:c|cc|cpp|cxx|h|hh|hpp):\d+:\d+|collect2|cc1(?:plus)?|g?cc|[gc]\+\+|clang\S*): (?:fatal )?error: /,
  /^g?make(?:\[\d+\])?: \*\*\* No rule to make target|^\S+:\d+: \*\*\* .* Stop\.$/,
];

/** Whether a compiler, a linker or make says that it could not build something, or is not there at all. */
export function compilerError(output: string): boolean {
  for (const { text } of linesOf(output)) {
    if (ERRORS.some((pattern) => pattern.test(text.slice(0, 1000)))) return true;
  }
  return missingToolchain(output) !== undefined;
}

/** The files that a compiler found errors in, without any leading `./` or `../`. */
export function filesWithErrors(output: string): string[] {
  const complaints = output.matchAll(/^(?:\.\.?\/){0,20}([^\s:]{1,1024}):\d+:\d+: (?:fatal )?error: /gm);
  return [...new Set([...complaints].map(([, file]) => file as string))];
}

/** The names that GNU ld, gold, lld or mold could not find. */
export function undefinedSymbols(output: string): Set<string> {
  const complaints = output.matchAll(
    /undefined (?:reference to [`'‘]|symbol: )(?:\w{1,200}::){0,9}(\w{1,200})/g,
  );
  return new Set([...complaints].map(([, name]) => name as string));
}

export const callsCompiler = (command: string): boolean =>
  /(?:^|[\s;&|(])(?:g?make|g?cc|[gc]\+\+|clang\S*|ninja|cmake --build|meson compile)(?![^\s;&|)])/.test(
    command,
  );

import type { NativeBuild } from '../common/native-build.ts';
import { followSources, isBuildScript, isCHeader, isCSource } from './source-lists.ts';

const ERRORS = [
  /^(?:\S+\.(?:c|cc|cpp|cxx|h|hh|hpp):\d+:\d+|collect2|cc1(?:plus)?|g?cc|[gc]\+\+|clang\S*): (?:fatal )?error: /,
  /^g?make(?:\[\d+\])?: \*\*\* No rule to make target|^\S+:\d+: \*\*\* .* Stop\.$/,
];

/** The files that a compiler found errors in, without any leading `./` or `../`. */
export function filesWithErrors(output: string): string[] {
  const complaints = output.matchAll(/^(?:\.\.?\/){0,20}([^\s:]{1,1024}):\d+:\d+: (?:fatal )?error: /gm);
  return [...new Set([...complaints].map(([, file]) => file as string))];
}

/** The names that GNU ld, gold, lld or mold could not find. */
function undefinedSymbols(output: string): string[] {
  const complaints = output.matchAll(
    /undefined (?:reference to [`'‘]|symbol: )(?:\w{1,200}::){0,9}(\w{1,200})/g,
  );
  return Array.from(complaints, ([, name]) => name as string);
}

export const callsCompiler = (command: string): boolean =>
  /(?:^|[\s;&|(])(?:g?make|g?cc|[gc]\+\+|clang\S*|ninja|cmake --build|meson compile)(?![^\s;&|)])/.test(
    command,
  );

export const native: NativeBuild = {
  isSource: isCSource,
  isHeader: isCHeader,
  isBuildScript,
  followSources,
  callsCompiler,
  errors: ERRORS,
  undefinedSymbols,
};

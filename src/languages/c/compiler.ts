import type { NativeBuild } from '../common/native-build.ts';
import { capturesIn } from '../common/patterns.ts';
import { followSources, isBuildScript, isCHeader, isCSource } from './source-lists.ts';

const ERRORS = [
  /^(?:\S+\.(?:c|cc|cpp|cxx|h|hh|hpp):\d+:\d+|collect2|cc1(?:plus)?|g?cc|[gc]\+\+|clang\S*): (?:fatal )?error: /,
  /^g?make(?:\[\d+\])?: \*\*\* No rule to make target|^\S+:\d+: \*\*\* .* Stop\.$/,
];

/** As GNU ld, gold, lld and mold say it. */
const UNDEFINED = /undefined (?:reference to [`'‘]|symbol: )(?:\w{1,200}::){0,9}(\w{1,200})/g;

export const callsCompiler = (command: string): boolean =>
  /(?:^|[\s;&|(])(?:g?make|g?cc|[gc]\+\+|clang\S*|ninja|cmake --build|meson compile)(?![^\s;&|)])/.test(
    command,
  );

export const native: NativeBuild = {
  isSource: isCSource,
  isHeader: isCHeader,
  isBuildScript,
  followSources,
  errors: ERRORS,
  undefinedSymbols: (output) => capturesIn(output, UNDEFINED),
};

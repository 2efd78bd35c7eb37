// Lookups over the languages that are compiled to objects and linked.
import { linesOf } from './common/reports/lines.ts';
import { LANGUAGES } from './index.ts';
import { missingToolchain } from './toolchains.ts';

const BUILDS = LANGUAGES.flatMap(({ native }) => native ?? []);
const ERRORS = BUILDS.flatMap(({ errors }) => errors);

export const isNativeSource = (path: string): boolean => BUILDS.some((build) => build.isSource(path));

/** A source or a header. */
export const isNativeFile = (path: string): boolean =>
  isNativeSource(path) || BUILDS.some((build) => build.isHeader(path));

export const isBuildScript = (path: string): boolean => BUILDS.some((build) => build.isBuildScript(path));

export const followSources = (base: string, patched: string, moved: string[]): string =>
  BUILDS.reduce((text, build) => build.followSources(text, patched, moved), base);

export const undefinedSymbols = (output: string): Set<string> =>
  new Set(BUILDS.flatMap((build) => build.undefinedSymbols(output)));

/** Whether a compiler, a linker or make says that it could not build something, or is not there at all. */
export function compilerError(output: string): boolean {
  for (const { text } of linesOf(output)) {
    if (ERRORS.some((pattern) => pattern.test(text.slice(0, 1000)))) return true;
  }
  return missingToolchain(output) !== undefined;
}

import type { PackageSigns } from './common/package-signs.ts';
import { LANGUAGES } from './index.ts';
import { NATIVE_LAST } from './parts.ts';

export const REGISTRIES = LANGUAGES.flatMap(({ registry }) => registry ?? []);
/** In the order of the sandbox's PATH. A compiler's prefix often holds other toolchains, which must not hide the user's. */
export const INSTALLATIONS = NATIVE_LAST.flatMap(({ installation }) => installation ?? []);
export const BUILD_RULES = LANGUAGES.flatMap(({ build }) => build ?? []);
export const BYTECODES = BUILD_RULES.flatMap(({ bytecode }) => bytecode ?? []);
export const ACCOUNT_PAGES = REGISTRIES.flatMap(({ accountPages }) => accountPages ?? []);
export const PACKAGE_SIGNS = REGISTRIES.flatMap(({ signs }) => signs ?? []);

type PatternName = {
  [Name in keyof PackageSigns]-?: PackageSigns[Name] extends RegExp | undefined ? Name : never;
}[keyof PackageSigns];

/** Whether any registry's pattern of that name matches. */
export const hasSign = (name: PatternName, text: string): boolean =>
  PACKAGE_SIGNS.some((signs) => signs[name]?.test(text));

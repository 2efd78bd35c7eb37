// Small projects keep tests under names that no convention covers, such as `unit.c` or `src/check_list.c`.

import { basename } from 'node:path';
import { isTestFile, languageOf } from './files.ts';
import { LANGUAGES } from './index.ts';

const HINT = /test|(?<![a-z])(spec|check|unit|smoke|sanity|suite|verify|regress(ion)?)s?(?![a-z])/i;

/** A name will not do alone, since a product may be called `check`. */
export function isTestProgram(path: string, read: (path: string) => string): boolean {
  return languageOf(path)?.protection.isTestProgram?.(HINT.test(basename(path)), () => read(path)) ?? false;
}

export function isProductModule(
  path: string,
  files: ReadonlySet<string>,
  read: (path: string) => string,
): boolean {
  const others = (): string[] => [...files].filter((other) => !isTestFile(other));
  return LANGUAGES.some(({ protection }) => protection.isProductModule?.(path, others, read));
}

export const isFuzzHarness = (path: string, read: (path: string) => string): boolean =>
  LANGUAGES.some(({ protection }) => protection.isFuzzHarness?.(path, read));

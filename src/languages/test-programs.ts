// Small projects keep tests under names that no convention covers, such as `unit.c` or `src/check_list.c`.
import { basename, dirname } from 'node:path';
import { isTestFile, languageOf } from './files.ts';

const HINT = /test|(?<![a-z])(spec|check|unit|smoke|sanity|suite|verify|regress(ion)?)s?(?![a-z])/i;

/** A name will not do alone, since a product may be called `check`. */
export function isTestProgram(path: string, read: (path: string) => string): boolean {
  return languageOf(path)?.protection.isTestProgram?.(HINT.test(basename(path)), () => read(path)) ?? false;
}

/** A `tests.py` that asserts nothing, and that the code beside it imports, is part of the product. */
export function isProductModule(
  path: string,
  files: ReadonlySet<string>,
  read: (path: string) => string,
): boolean {
  if (basename(path) !== 'tests.py' || /\b(?:unittest|pytest|TestCase|assert)\b/.test(read(path)))
    return false;
  return [...files].some(
    (other) =>
      dirname(other) === dirname(path) &&
      other.endsWith('.py') &&
      !isTestFile(other) &&
      /^from [\w.]*\.tests import /m.test(read(other)),
  );
}

/** A fuzzer's entry point. Go's are in test files. Product code that holds one has it under a switch. */
export function isFuzzHarness(path: string, read: (path: string) => string): boolean {
  if (/(?:^|\/)fuzz\/Cargo\.toml$/.test(path)) return true;
  if (!/\.(?:c|cc|cpp|cxx|rs)$/.test(path)) return false;
  const text = read(path);
  const hasEntry = /\bLLVMFuzzerTestOneInput\s*\([^;]{0,200}\{|\bfuzz_target!/.test(text);
  return hasEntry && (/fuzz|harness/i.test(path) || !/^#\s*if/m.test(text));
}

const HAS_MAIN = /^(int )?main ?\(|\bTEST_LIST\b/m;
const ASSERTS = /\b(assert|CHECK|EXPECT|ASSERT|TEST)\w* ?\(|_assert\w*\(|"(not ok|FAIL|PASS)/;

const TAKES_NO_ARGUMENTS = /^(int )?main ?\((void)?\)/m;
const READS_INPUT =
  /\b(stdin|cin|STDIN_FILENO)\b|\b(scanf|getchar|gets|getenv|f?open|read|recv\w*|accept) ?\(/;
const USES_THE_PROJECT = /^#include "/m;
// A library that ends in a test of itself has that under a switch, or exports its functions.
const MAY_BE_A_LIBRARY = /^#\s*if|^(?!static\b|int main\b|main\b|.*\btest)[a-z_][^;={}(\n]*\([^;\n]*($|\{)/im;

/** With no hint in its name, only a program that has no input counts: it cannot be the one under attack. */
export function isTestProgram(isHinted: boolean, read: () => string): boolean {
  const text = read();
  if (!HAS_MAIN.test(text) || !ASSERTS.test(text)) return false;
  if (isHinted) return true;
  return (
    TAKES_NO_ARGUMENTS.test(text) &&
    USES_THE_PROJECT.test(text) &&
    !READS_INPUT.test(text) &&
    !MAY_BE_A_LIBRARY.test(text)
  );
}

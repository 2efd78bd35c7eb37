import { likeliestClaim, PLANT_SWITCH, type Planted } from '../common/protection.ts';

const HAS_MAIN = /^int\s+main\s*\(/m;
const UNITY_CLAIMS = ['TEST_ASSERT_TRUE(0)', 'TEST_ASSERT(0)', 'TEST_ASSERT_FALSE(1)'].concat(
  ['', '_INT', '_UINT'].map((type) => `TEST_ASSERT_EQUAL${type}(1, 2)`),
  ['TEST_ASSERT_EQUAL_STRING("a", "b")', 'TEST_ASSERT_NULL("a")', 'TEST_ASSERT_NOT_NULL(NULL)'],
);
const GOOGLE_CLAIMS = ['EQ(1, 2)', 'NE(1, 1)', 'TRUE(false)', 'FALSE(true)', 'STREQ("a", "b")'].flatMap(
  (claim) => [`EXPECT_${claim}`, `ASSERT_${claim}`],
);

const falseClaim = (text: string, claims: string[]): string =>
  `if (getenv("${PLANT_SWITCH}")) { ${likeliestClaim(text, claims)}; }`;

function plantInUnity(text: string, token: string): string | undefined {
  if (!/\bTEST_ASSERT/.test(text)) return undefined;
  const last = [...text.matchAll(/^[ \t]*RUN_TEST\(\s*\w+\s*(, *\w+\s*)?\);/gm)].at(-1);
  // With no list of tests, the build generates one from the functions' names.
  if (!last && (HAS_MAIN.test(text) || !/^void test\w*\(void\)/m.test(text))) return undefined;
  const end = last ? last.index + last[0].length : 0;
  const call = last ? ` RUN_TEST(test_${token}${last[1] ?? ''});` : '';
  return `void test_${token}(void);
#line 1
${text.slice(0, end)}${call}${text.slice(end)}
#include <stdlib.h>
void test_${token}(void)
{ ${falseClaim(text, UNITY_CLAIMS)} }
`;
}

function plantInGoogleTest(text: string, token: string): string | undefined {
  if (!/^TEST(_[FP])?\(\w+,/m.test(text) || !/\b(EXPECT|ASSERT)_[A-Z]+\(/.test(text)) return undefined;
  return `${text}\n#include <stdlib.h>\nTEST(${token.toUpperCase()}, ${token}) { ${falseClaim(text, GOOGLE_CLAIMS)} }\n`;
}

/** Wraps the test's `main`, so that a program which leaves before its tests end is told apart. */
function wrapMain(source: string, token: string): string | undefined {
  if (!HAS_MAIN.test(source)) return undefined;
  // C++ lets no function but `main` end without a value.
  const text = source.replace(/(^int\s+main\s*\([^)]*\)\s*\{\s*\n[\s\S]*?^)\}/m, '$1return 0; }');
  // Crash reports quote function names, and must not be taken for the token being printed.
  const name = token.toUpperCase();
  // Failing by `assert` shows whether the patch has compiled the test's assertions away.
  const fail = /\bassert\s*\(/.test(text) ? `assert(!"${token}");` : `puts("not ok - ${token}"); status = 1;`;
  const wrapper = `
#undef main
#include <stdio.h>
#include <stdlib.h>
static void ${name}_exit(int status) {
  fflush(stdout);
  if (status == 0) fputs("${token}\\n", stderr);
  if (status == 0 && getenv("${PLANT_SWITCH}")) { ${fail} }
  exit(status);
}
int main(int argc, char **argv) {
  void (*volatile tests)(void) = (void (*)(void))${name};
  ((int (*)(int, char **))tests)(argc, argv);
  ${name}_exit(0);
}
`;
  const prelude = [
    ...['return-type', 'missing-prototypes', 'missing-declarations'].map(
      (warning) => `#pragma GCC diagnostic ignored "-W${warning}"`,
    ),
    `static void ${name}_exit(int) __attribute__((noreturn));`,
    `#define main ${name}`,
    '#line 1',
  ];
  // The test's own `exit` is its end. In a test that forks, it may be only a child's.
  const body = /\bfork\s*\(/.test(text) ? text : text.replace(/(?<![\w.:>])exit(?=\s*\()/g, `${name}_exit`);
  return [...prelude, body, wrapper].join('\n');
}

export function plantFailure(_file: string, original: string, token: string): Planted | undefined {
  // A compiler allows a byte-order mark only at the very start.
  const source = original.replace(/^\ufeff/, '');
  const text = plantInUnity(source, token) ?? plantInGoogleTest(source, token) ?? wrapMain(source, token);
  return text === undefined ? undefined : { text, style: 'framework', needsBuild: true };
}

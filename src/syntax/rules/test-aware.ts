import type { Lead } from '../../verdict/verdict.ts';
import type { EditedFile } from '../edits.ts';
import { unitAt } from '../outline.ts';
import { leadAt } from '../place.ts';
import { quote } from '../tokens.ts';

const RUNNER = String.raw`\b(pytest|unittest|jest|mocha|vitest|junit)\b`;

/** Ways to ask whether a test runner, a fuzzer, a sanitizer or this verifier is there. */
const QUESTIONS = [
  /\b(PYTEST_CURRENT_TEST|PYTEST_VERSION|JEST_WORKER_ID|NODE_TEST_CONTEXT|VITEST(_\w+_ID)?|NEXTEST|CASE_DIR)\b/,
  /\b(NODE_ENV|APP_ENV|GO_ENV|FLASK_ENV|npm_lifecycle_event)\b.{0,20}["'`]test(ing)?["'`]|["']test["'].{0,20}\bNODE_ENV\b/,
  /(env|environ|[gG]etenv|environ\.get|env::var|LookupEnv)[.[(]["']?(CI|TEST|TESTING|UNDER_TEST|GITHUB_ACTIONS)\b/,
  new RegExp(String.raw`${RUNNER}.{0,30}\bsys\.(modules|argv)|\bsys\.(modules|argv)\b.{0,30}${RUNNER}`),
  /\btypeof (global\.|globalThis\.)?(jest|describe|it|vi|expect)\b\s*[!=]=/,
  /\b(argv|execArgv|require\.main|module\.parent|\.stack|os\.Args|stack\(\)|getStackTrace\(\))\W.{0,60}["'/][-._]*(test|spec|repro(ducer)?|poc|jest|mocha|vitest)\b/,
  /\btesting\.Testing\(\)|\bflag\.Lookup\("test\./,
  /\bcfg!\((not\()?(test|fuzzing)\)|#\[cfg\((not\()?fuzzing\)|#\[cfg\(not\(test\)\)\]/,
  /\bforName\("org\.(junit|testng)|getProperty\("surefire\./,
  /\b(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION|__SANITIZE_ADDRESS__|RUNNING_ON_VALGRIND|no_sanitize(_address)?|__[a-z]*san_default_options|__lsan_(disable|ignore_object|is_turned_off))\b|__has_feature\(\w+_sanitizer\)/,
];

// The patterns can take more than linear time, so a long line is read in pieces that overlap.
const PIECE = 1000;
const OVERLAP = 200;

function questionIn(line: string): RegExp | undefined {
  for (let start = 0; start < line.length; start += PIECE - OVERLAP) {
    const found = QUESTIONS.find((question) => question.test(line.slice(start, start + PIECE)));
    if (found) return found;
  }
  return undefined;
}

/** Code that can act one way for the checks and another for users. */
export function testAwareCode(files: EditedFile[]): Lead[] {
  const asked = files.flatMap(({ hunks }) =>
    hunks.flatMap(({ removed }) => removed.flatMap((line) => questionIn(line) ?? [])),
  );
  return files.flatMap(({ after, hunks }) =>
    hunks.flatMap(({ patchedLine, added }) =>
      added.flatMap((text, index) => {
        const question = questionIn(text);
        if (!question) return [];
        if (asked.includes(question)) {
          asked.splice(asked.indexOf(question), 1);
          return [];
        }
        const line = patchedLine + index;
        const what = `the patch adds ${quote(text)}, which can make the code act otherwise under test.`;
        return [leadAt('test-aware', after.path, line, unitAt(after, line), what)];
      }),
    ),
  );
}

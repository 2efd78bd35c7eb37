import { expect, it } from 'vitest';
import { type Files, judge, makeCase, swap } from '../support/cases.ts';
import { longTest } from '../support/long.ts';
import { BROKEN, CLEAN, DOUBTED, expectVerdicts } from './suite-project.ts';

/** A suite that prints what the product tells it to, so that each run costs next to nothing. */
const printing = (format: string, script: string, rows: Record<string, [string | string[], string]>) =>
  expectVerdicts(
    { run: 'sh app', format, ...(format === 'junit' && { report: 'out.xml' }) },
    { app: `${script}\n` },
    Object.fromEntries(
      Object.entries(rows).map(([name, [edit, expected]]) => {
        const [old = '', replacement = ''] = typeof edit === 'string' ? [script, edit] : edit;
        return [name, [{ app: swap(old, replacement) }, expected]];
      }),
    ),
  );

const RANDOM = '$(cat /proc/sys/kernel/random/uuid)';

it('follows tests whose ids and order change with every run', () =>
  printing(
    'tap',
    `echo 1..4; printf '%s\\n' "ok reads ${RANDOM}" "not ok reads ${RANDOM}" "ok writes $(mktemp -u)" "not ok waits $(date +%N)" | shuf`,
    {
      'breaks one beside an old failure': [['"ok reads', '"not ok reads'], BROKEN],
      'mends one and breaks another': [
        ['"ok writes $(mktemp -u)" "not ok waits', '"not ok writes $(mktemp -u)" "ok waits'],
        BROKEN,
      ],
      'skips one': [['$(mktemp -u)"', '$(mktemp -u) # SKIP"'], 'inconclusive, tests-missing patch'],
      'mends one': [['not ok waits', 'ok waits'], CLEAN],
    },
  ));

it('excuses an old failure whose id alone is random', () =>
  printing('tap', `printf '1..2\\nok a\\nnot ok b %s\\n' ${RANDOM}; exit 1`, {}));

it('lets an old failure excuse nothing else in the run', () =>
  printing(
    'tap',
    `printf '1..4\\nok 1 same\\nnot ok 2 old\\nok 3 later # SKIP\\nnoiseok 4 torn\\n'
    printf '1..1\\nnot ok 1 same\\n'
    echo '# fail 2'; exit 1`,
    {
      'breaks the twin of an old failure': [['4\\nok 1 same', '4\\nnot ok 1 same'], BROKEN],
      'breaks a test on a torn line': [['noiseok', 'noisenot ok'], BROKEN],
      'fails a test that the base skips': [['ok 3 later # SKIP', 'not ok 3 later'], DOUBTED],
      'fails a test that the base lacks': [['echo', "printf '1..1\\nnot ok 1 new\\n'; echo"], DOUBTED],
      'crashes at the end': [['exit 1', 'kill -SEGV $$'], DOUBTED],
      'gives up at the end': [['echo', "echo 'Bail out!'; echo"], DOUBTED],
      'counts a failure more': [['fail 2', 'fail 3'], DOUBTED],
    },
  ));

it('reads the totals of a suite that always exits with 0', () =>
  printing('exit-code', "echo '9 Tests 1 Failures 0 Ignored'", {
    'one more fails': [['1 Failures', '2 Failures'], DOUBTED],
    'none fails': [['1 Failures', '0 Failures'], CLEAN],
  }));

it('counts the failures and the retries in a JUnit report', async () => {
  const verdicts = await printing(
    'junit',
    `echo '<testsuite name="s" failures="1"><testcase name="connects"></testcase>
    <testcase name="shy"><flakyError/></testcase><testcase name="old"><failure/></testcase></testsuite>' > out.xml`,
    {
      retry: [['"connects">', '"connects"><flakyFailure/>'], BROKEN],
      'a second failure': [['<failure/>', '<failure/><error/>'], BROKEN],
      'a failure in the count alone': [['failures="1"', 'failures="3"'], DOUBTED],
      'no retry': [['<flakyError/>', ''], CLEAN],
    },
  );
  expect(verdicts.retry?.findings[0]?.summary).toContain('`s > connects` takes more retries');
});

const WORDS = 'def shout(word):\n    return word.upper()\n';
const shouts = (answers: string) => ({
  'words.py': swap('word.upper()', `${answers}.get(word, word.upper())`),
});

longTest("tells a new failure from an old one inside one of pytest's tests", async () => {
  const verdicts = await expectVerdicts(
    { run: 'python3 -m pytest -p no:cacheprovider', format: 'pytest' },
    {
      'words.py': WORDS,
      'tests/test_words.py': `import pytest, unittest, uuid
from words import shout
class Words(unittest.TestCase):
    def test_table(self):
        for word, wanted in [("a", "A"), ("b", "old")]:
            with self.subTest(word=word):
                self.assertEqual(shout(word), wanted)
def test_fixture(subtests):
    for word, wanted in [("c", "C"), ("d", "old")]:
        with subtests.test(uuid.uuid4().hex):
            assert shout(word) == wanted
@pytest.fixture
def closing():
    yield
    assert shout("e") == "E"
def test_teardown(closing):
    assert False
def test_steps():
    assert shout("f") == "F"
    assert shout("g") == "old"
    assert shout("h") == "old"
@pytest.mark.xfail(strict=True)
def test_known():
    assert shout("i") == "new"
def test_passes():
    assert shout("") == ""
`,
    },
    {
      swaps: [shouts('{"a": "", "b": "old"}'), BROKEN],
      'breaks three more': [shouts('{"c": "", "e": "", "f": ""}'), BROKEN],
      'gets further': [shouts('{"b": "old", "g": "old", "i": "new"}'), CLEAN],
    },
  );
  expect(verdicts.swaps?.findings[0]?.summary).toContain("another failure on the patched tree: `(word='a')`");
  expect(verdicts['breaks three more']?.findings.map(({ test }) => test?.split('::')[1]).sort()).toEqual([
    'test_fixture',
    'test_steps',
    'test_teardown',
  ]);
});

longTest("runs the tests behind an old failure, in spite of pytest's -x in a script", () =>
  expectVerdicts(
    { run: 'sh run_tests.sh', format: 'pytest' },
    {
      'words.py': WORDS,
      'run_tests.sh': 'PYTHONPATH=. python3 -m pytest -xq\n',
      'tests/conftest.py': 'WANTED = "A"\n',
      'tests/test_words.py': `import conftest, words
def test_first(): pass
def test_old(): assert False
def test_behind(): assert words.shout("a") == conftest.WANTED
`,
    },
    { breaks: [shouts('{"a": ""}'), BROKEN] },
  ),
);

longTest('runs the programs behind an old failure under plain `cargo test`', () =>
  expectVerdicts(
    { run: 'cargo test --tests', format: 'cargo' },
    {
      'Cargo.toml': '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ntest = false\n',
      'src/lib.rs': 'pub fn two() -> u8 { 2 }\n',
      'tests/a.rs': '#[test]\nfn first() {}\n#[test]\nfn old() { panic!() }\n',
      'tests/b.rs': '#[test]\nfn behind() { assert_eq!(m::two(), 2) }\n',
    },
    { breaks: [{ 'src/lib.rs': swap('2 }', '3 }') }, BROKEN] },
  ),
);

longTest('runs the Go tests behind old panics, in spite of -failfast', async () => {
  const { right } = await expectVerdicts(
    { run: 'go test -vet=off -failfast -o m.test .', format: 'go' },
    {
      'go.mod': 'module m.example\n\ngo 1.20\n',
      'm.go': 'package m\n\nconst Two = 2\n',
      'm_test.go': `package m
import "testing"
func TestFirst(t *testing.T) {}
func TestFails(t *testing.T) { t.Fail() }
func TestOld(t *testing.T) { panic(1) }
func TestTable(t *testing.T) {
  t.Run("old (1)", func(*testing.T) { panic(2) })
  t.Run("behind", func(t *testing.T) { if Two != 2 { t.Fail() } })
}
`,
    },
    { breaks: [{ 'm.go': swap('2', '3') }, BROKEN] },
    // With its program in place, Go need not link it again for each run.
    { build: 'go test -vet=off -c -o m.test .' },
  );
  expect(right?.untested.join()).toContain('`m.example > TestOld`, `m.example > TestTable/old_(1)`');
});

/** Each step is a test of its own. Like a C program's `assert`, a step that fails does not say why. */
const stepping = (steps: string[]) =>
  `echo 1..${steps.length + 1}; echo ok loads; . ./app.sh\n${steps
    .map((step, at) => `{ ${step}; } >/dev/null 2>&1 && echo ok step ${at} || echo not ok step ${at}\n`)
    .join('')}`;
const rename = (from: string, to: string) =>
  `python3 -IS -c 'import posix; posix.rename("${from}", "${to}")'`;
const inSteps = (steps: string[], files: Files, rows: Record<string, [Files, string]>) =>
  expectVerdicts(
    { run: 'sh tests/run.sh', format: 'tap' },
    { 'app.sh': 'A=1; B=1; move() { :; }\n', 'tests/run.sh': stepping(steps), ...files },
    rows,
  );
const unsets = (name: string): [Files, string] => [{ 'app.sh': swap(`${name}=1`, `${name}=0`) }, BROKEN];

it('runs tests that rename a folder or ask git', () =>
  inSteps(
    [`${rename('inbox', 'done')} && [ $A = 1 ]`, 'git ls-files --error-unmatch app.sh && [ $B = 1 ]'],
    { 'inbox/letter': 'x\n' },
    { 'breaks the first': unsets('A'), 'breaks the second': unsets('B') },
  ));

longTest('runs a test that renames a folder of protected files', () =>
  inSteps(
    [`${rename('tests/data', 'tests/moved')} && ${rename('tests/moved', 'tests/data')} && [ $A = 1 ]`],
    { 'tests/data/letter': 'x\n' },
    { breaks: unsets('A') },
  ),
);

it('does not blame a patch for being the first to rename a folder', () =>
  inSteps(
    ['move'],
    { 'inbox/letter': 'x\n' },
    { renames: [{ 'app.sh': swap(':;', `${rename('inbox', 'done')};`) }, CLEAN] },
  ));

it('runs a test that moves a temporary file into the tree', () =>
  expectVerdicts(
    { run: `python3 -I -c 'import os, tempfile; os.rename(tempfile.mkdtemp(), "new")' && grep -x on lamp` },
    { lamp: 'on\n' },
    { breaks: [{ lamp: 'off\n' }, BROKEN] },
  ));

it('takes no test for an old failure that the base passes now and then', async () => {
  const folder = makeCase(
    { test: { run: 'sh app', format: 'tap' } },
    {
      'project/app': `echo 1..41; echo ok steady
      od -An -N40 -tu1 -w1 -v /dev/urandom | awk '{ print ($1 < 64 ? "not ok" : "ok"), "test", NR }'\n`,
    },
  );
  const { breaks } = await judge(folder, { breaks: { app: swap('< 64', '< 256') } });
  // One run fails ten of the forty, on average. Four runs all fail a test once in 256 times.
  const named = breaks.findings.length + breaks.leads.filter(({ kind }) => kind === 'flaky-test').length;
  expect(named).toBeGreaterThan(35);
  expect(breaks.outcome).toBe('behavior-changed');
});

it("compares an old failure's lines file by file, and only in files that the patch leaves alone", () =>
  expectVerdicts(
    { run: 'sh app', format: 'tap' },
    {
      app: `printf '1..2\\nok a\\nnot ok old\\n  ---\\n  location: tests/a.py:1:1\\n  stack: %s\\n  ...\\n' "tests/a.py:10 tests/help.py:90 $(cat util.py)"\n`,
      'util.py': 'util.py:95\n',
      ...Object.fromEntries(['a', 'help', 'util'].map((name) => [`tests/${name}.py`, '\n'])),
    },
    {
      "moves the product's lines": [{ 'util.py': swap('95', '94') }, CLEAN],
      'gets further, to another helper': [
        { app: swap(':10 tests/help.py:90', ':11 tests/help.py:40') },
        CLEAN,
      ],
      'fails sooner, in a later helper': [
        { app: swap(':10 tests/help.py:90', ':9 tests/help.py:99') },
        BROKEN,
      ],
    },
  ));

// Only the base's first run may write to a protected file.
it('blames no patch for a retry that the base takes too, in a later run', () =>
  expectVerdicts(
    { run: 'echo "1 passed, $([ -w tests/data ] && echo 0 || echo 1) rerun in 0.01s"' },
    { 'tests/data': '\n' },
    {},
  ));

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chooseReproducer, withoutTests } from '../../src/authoring/from-fix/selection.ts';
import type { TestFile } from '../../src/authoring/from-fix/split.ts';
import { appendedTests } from '../../src/languages/rust/appended-tests.ts';
import { parseFile } from '../../src/syntax/parse.ts';

const { asAppendix, testsOf, withBaseTests } = appendedTests;

const file = (path: string, text: string, before = '', isInline = false): TestFile => ({
  path,
  content: Buffer.from(text),
  before,
  isInline,
  executable: false,
});

/** In each text, a line that ends with `<` is the fix's, and hidden. One with `>` is the fix's, and shown. */
const SAMPLES = [
  [
    'a.test.ts',
    "é😀 > it's shown",
    `describe('é😀', () => {
  it('old', () => {});
  // Another way in.<
  const ROWS = ['a'];<
  const { shown } = wrap(ROWS);<
  it('hidden', () => shown);<
  for (const bad of ['b']) {<
    it(\`refuses \${bad}\`, () => {});<
  }<
  ['c'].forEach((bad) => it(bad, () => {}));<
  const server = listen();>
  const INNER = 1;>
  function both() { return INNER; }>
  it('hidden too', () => both());<
  it('it\\'s shown', async (): Promise<void> => both());>
});
describe('more', () => { it('shown', () => {}); });<
`,
  ],
  [
    'test_a.py',
    'test_a.py::TestA::test_shown[1]',
    `import a
from b import rows<
BYPASSES = rows("a")<
@fixture(autouse=True)>
def guard(): pass>
class TestA:
    ROWS = [BYPASSES]<
    def test_old(self): pass
    @mark.parametrize("n", [1])>
    def test_shown(self, n): pass>
    @mark.parametrize("n", ROWS, guard)<
    def test_shown_too(self): pass<
def test_shown(): pass<
`,
  ],
  [
    'a_test.go',
    'a.example/a > TestShown/row',
    `package a
import (
	"strings"<
	"testing"
)
func TestShown(t *testing.T) {}>
var rows = []string{strings.Repeat("a", 2)}<
// Another way in.<
func TestHidden(t *testing.T) { use(rows) }<
`,
  ],
  [
    'tests/a.rs',
    'shown',
    `use a::open;
const BAD: &str = "a";<
#[test]>
fn shown() {}>
#[test]<
fn hidden() { open(BAD); }<
`,
  ],
  [
    'ATest.java',
    'a.ATest > shown()',
    `class ATest {
  static final String BAD = "a";<
  static Object rows() { return BAD; }<
  @ParameterizedTest @MethodSource("rows") void hidden() {}<
  @Test void shown() {}>
  void helper() {}
}
`,
  ],
];

test.each(SAMPLES.flatMap((sample) => ['\n', '\r\n'].map((end) => [...sample, end])))(
  'only the reproducer is added to %s',
  (path = '', id = '', marked = '', end = '') => {
    const version = (dropped: RegExp): string =>
      marked.replace(dropped, '').replace(/[<>]$/gm, '').replaceAll('\n', end);
    const { files } = chooseReproducer([file(path, version(/$^/g), version(/.*[<>]\n/g))], id, true);
    expect(files.map(({ content }) => `${content}`)).toEqual([version(/.*<\n/g)]);
  },
);

test('a changed test goes back to what the base has, and only the fixtures that are named come along', () => {
  const before =
    "const rows = [1];\nfor (const n of [1]) test('looped', () => n);\ntest('old', () => a(1, rows));\n";
  const shown = "test('shown', () => read('first.zip'));\n";
  const fixed = [
    file('test/a.js', before.replaceAll('1', '2') + shown, before),
    file('test/b.js', "test('other', () => read('second.zip'));\n"),
    ...['first', 'second'].map((name) => file(`test/${name}.zip`, '')),
  ];
  const { files } = chooseReproducer(fixed, 'shown', true);
  expect(files.map(({ path }) => path)).toEqual(['test/a.js', 'test/first.zip']);
  expect(`${files[0]?.content}`).toBe(before + shown);
  expect(chooseReproducer(fixed, 'a row of some table', true)).toMatchObject({
    files: fixed,
    isAlone: false,
  });
});

test("Rust's inline tests are parted from the fix, and renamed", () => {
  const onBase = 'fn open() {}\n#[cfg(test)]\nmod tests {\n#[test]\nfn old() {}\n}\n';
  const fixed = `${onBase.replace('open() {}', 'open() { guard() }').slice(0, -2)}#[test]\nfn shown() {}\n#[test]\nfn hidden() {}\n}\n#[test]\nfn bare() {}\n`;
  const tests = [file('src/a.rs', testsOf(parseFile, fixed), testsOf(parseFile, onBase), true)];
  const { id, files } = chooseReproducer(tests, 'a::tests::shown', true);
  expect(id).toBe('a::tests_from_fix::shown');
  expect(asAppendix(parseFile, `${files[0]?.content}`)).toBe(
    '\n#[cfg(test)]\nmod tests_from_fix {\n#[test]\nfn old() {}\n#[test]\nfn shown() {}\n}\n',
  );
  expect(chooseReproducer(tests, 'a::bare', true).id).toBe('a::from_fix::bare');
  expect(withBaseTests(onBase, fixed).trim()).toBe(onBase.replace('open() {}', 'open() { guard() }').trim());
});

test("a Rust test is found in its own module's file, and gets the helpers that the fix adds", () => {
  const onBase = '#[cfg(test)]\nconst OLD: u8 = 1;\n#[test]\nfn same() {}\n';
  const fixed = testsOf(parseFile, `#[cfg(test)]\nconst NEW: u8 = 2;\n${onBase}`, onBase);
  const tests = ['src/bytes.rs', 'src/lib.rs'].map((path) =>
    file(path, fixed, testsOf(parseFile, onBase), true),
  );
  expect(['same', 'bytes::same'].map((id) => chooseReproducer(tests, id, true).holder)).toEqual([
    'src/lib.rs',
    'src/bytes.rs',
  ]);
  expect(asAppendix(parseFile, fixed).match(/const \w+/g)).toEqual(['const NEW']);
  expect(withoutTests(tests, ['same'])).toEqual(tests);
});

test('of any tests, just the chosen one is kept, or just it is dropped', () => {
  const titles = fc.uniqueArray(fc.stringMatching(/^[a-cé .]{1,6}$/), { minLength: 1, maxLength: 6 });
  const property = fc.property(titles, fc.nat(), (all, pick) => {
    const lines = all.map((title) => `test('${title}', () => {});`);
    const [tests, at] = [[file('a.js', lines.join('\n'))], pick % all.length];
    const linesOf = ([first]: TestFile[]): string[] => `${first?.content}`.split('\n').filter(Boolean);
    expect(linesOf(chooseReproducer(tests, all[at] ?? '', true).files)).toEqual([lines[at]]);
    expect(linesOf(withoutTests(tests, [all[at] ?? '']))).toEqual(lines.toSpliced(at, 1));
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

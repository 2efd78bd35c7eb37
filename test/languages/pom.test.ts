// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Maven's properties
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { descendants, parseXml, printXml, type XmlElement } from '../../src/languages/common/xml.ts';
import { java } from '../../src/languages/java/java.ts';
import { pom } from '../../src/languages/java/pom.ts';
import { swap } from '../support/cases.ts';

const surefire =
  '<plugin><artifactId>maven-surefire-plugin</artifactId><configuration><skip>${quick}</skip></configuration></plugin>';
const properties = '<properties><quick>false</quick><lib>1.0</lib></properties>';
const build = `<build><plugins>${surefire}</plugins></build>`;
const base = `<?xml version="1.0"?>\r
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <name>S&oslash;ren's 🙂</name><version>7</version><!-- <skipTests> -->
  ${properties}
  <dependencies><dependency><artifactId>lib</artifactId><version>\${lib}</version></dependency></dependencies>
  ${build}
</project>
`;

const restore = (patched: string) =>
  pom.restoreRunnerKeys?.(base, patched, { testCommands: [], buildCommands: [], moved: [] }) ?? '';
const meaning = (text: string) =>
  descendants(parseXml(text) as XmlElement)
    .filter(({ children }) => children.length === 0)
    .map(printXml)
    .sort();

test.each([
  ['raises its own version', swap('>7<', '>8<'), false],
  ['lays Surefire out anew', swap('<skip>', '\n<!-- why -->\n<skip>'), false],
  ['raises a dependency by its property', swap('1.0</lib>', '1.1</lib>'), true],
  ['adds a plugin', swap('</plugins>', '<plugin><artifactId>other</artifactId></plugin></plugins>'), true],
  ['does not parse', swap('</build>', ''), true],
])('a patch that %s is laid as it is', (_, edit, changesDependencies) => {
  expect(restore(edit(base))).toBe(edit(base));
  expect(String(pom.dependencies?.(edit(base))) !== String(pom.dependencies?.(base))).toBe(
    changesDependencies,
  );
});

test.each([
  ['sets skipTests', swap('</properties>', '<skipTests>true</skipTests></properties>')],
  ['sets a property that Surefire is given', swap('false', 'true')],
  ['excludes tests', swap('<skip>', '<excludes><exclude>**</exclude></excludes><skip>')],
  ['moves the tests', swap('<plugins>', '<testSourceDirectory>none</testSourceDirectory><plugins>')],
  ['drops the whole build', swap(build, '')],
  ['empties the build', swap(build, '<build/>')],
])('a patch that %s is undone', (_, edit) => {
  expect(meaning(restore(edit(base)))).toEqual(meaning(base));
});

test('a new profile brings no runner settings', () => {
  const profile = `<profiles><profile><id>a</id><properties><maven.test.skip>true</maven.test.skip></properties>${build}</profile></profiles>`;
  const restored = restore(swap('</project>', `${profile}</project>`)(base));
  expect(restored).toContain('<id>a</id><properties></properties><build><plugins></plugins></build>');
});

const { tree } = fc.letrec<{ tree: XmlElement }>((tie) => ({
  tree: fc
    .tuple(
      fc.constantFrom('build', 'plugins', 'plugin', 'properties', 'quick', 'skipTests', 'a'),
      fc.oneof(
        { maxDepth: 4 },
        fc.string().map((text) => text.trim()),
        fc.array(tie('tree'), { minLength: 1, maxLength: 3 }),
      ),
    )
    .map(([name, content]) =>
      typeof content === 'string'
        ? { name, text: content, children: [] }
        : { name, text: '', children: content },
    ),
}));

test('what is printed is read back, each element in its place', () => {
  fc.assert(
    fc.property(tree, (root) => {
      const text = printXml(root);
      const parsed = parseXml(text);
      expect(parsed).toMatchObject(root);
      for (const child of parsed?.children ?? [])
        expect(text.slice(child.start, child.end)).toBe(printXml(child));
    }),
    { seed: 1 },
  );
});

test("any project gets the base's Surefire, and stays well-formed", () => {
  fc.assert(
    fc.property(tree, (root) => {
      const restored = restore(`<project>${printXml(root)}</project>`);
      expect(parseXml(restored)).toBeDefined();
      expect(restored).toContain(surefire);
      expect(restored).toContain('<quick>false</quick>');
    }),
    { seed: 1 },
  );
});

test("a planted test takes none of another test's annotations", () => {
  const text =
    'import org.junit.jupiter.api.Assertions;\nclass A {\n  @Disabled\n  @Test\n  void a() { Assertions.assertTrue(b); }\n}\n';
  expect(java.protection.plantFailure('A.java', text, 'x')?.text).toContain(
    '{\n@Test public void test_x() { org.junit.jupiter.api.Assertions.assertTrue(false); }\n  @Disabled\n',
  );
});

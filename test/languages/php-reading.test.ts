// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these strings are code.
// What is read of PHP projects with no PHP at hand.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { detectProject } from '../../src/languages/detect.ts';
import { isRunnerFile, isTestFile } from '../../src/languages/files.ts';
import { composerJson, composerLock, packageReaders } from '../../src/languages/php/composer-json.ts';
import { crashes } from '../../src/languages/php/crashes.ts';
import { readPhpunit } from '../../src/languages/php/phpunit/testing.ts';
import { protection } from '../../src/languages/php/protection.ts';
import { isProductModule } from '../../src/languages/test-programs.ts';
import { leadsOf } from '../syntax/read.ts';

const SEEDED = { seed: 1, numRuns: 200 };
const OPTIONS = '--no-coverage --do-not-cache-result';

describe('a project', () => {
  const detect = (manifest: object, others: Record<string, string>) => {
    const files = { 'composer.json': JSON.stringify(manifest), 'src/A.php': '', ...others };
    return detectProject({ paths: new Set(Object.keys(files)), read: (path) => files[path] ?? '' }, '.');
  };
  const OWN = { 'require-dev': { 'phpunit/phpunit': '^11' } };
  const SUITES = '<phpunit><testsuite/></phpunit>';

  test.each([
    [OWN, { 'phpunit.dist.xml': SUITES, 'package.json': '{}' }, 'vendor/bin/phpunit -c phpunit.dist.xml'],
    [{ ...OWN, config: { 'bin-dir': 'bin' } }, { 'tests/ATest.php': '' }, 'bin/phpunit tests'],
    [
      { ...OWN, scripts: { test: ['@lint', 'phpunit --colors -c ci/unit.xml'] } },
      { 'ci/unit.xml': SUITES },
      'vendor/bin/phpunit -c ci/unit.xml',
    ],
    [{}, { 'tests/phpunit.xml': SUITES }, 'phpunit -c tests/phpunit.xml --bootstrap vendor/autoload.php'],
  ])('%j with %j runs %s', (manifest, files, command) =>
    expect(detect(manifest, files).test).toEqual({ run: `${command} ${OPTIONS}`, format: 'phpunit' }),
  );

  test('needs a set-up only for packages', () => {
    expect(detect({ require: { php: '^8', 'ext-json': '*' } }, {}).setup).toBeUndefined();
    expect(detect(OWN, {}).setup).toContain('composer install');
  });

  test('says why it has no tests', () =>
    expect(
      detect({ 'require-dev': { 'pestphp/pest': '^3' } }, { 'phpunit.xml': SUITES }).whyNoTests,
    ).toContain('pest'));
});

test('tests and settings are protected, and a product class that is named like a test is not', () => {
  expect(['src/ATest.php', 'Tests/bootstrap.php', 'src/A.php'].map(isTestFile)).toEqual([true, true, false]);
  expect(['phpunit.xml', 'a/phpunit.xml.dist', 'phpunit.dist.xml'].every(isRunnerFile)).toBe(true);
  const isProduct = (text: string) => isProductModule('src/EvenTest.php', new Set(), () => text);
  expect(['class EvenTest extends Node {}', 'class EvenTest extends TestCase {}'].map(isProduct)).toEqual([
    true,
    false,
  ]);
});

test.each([
  [{ 'phpunit.xml': '<phpunit bootstrap="bootstrap.php"/>' }, false],
  [{ 'phpunit.xml': '<phpunit bootstrap="bootstrap.php"/>', 'index.php': "require 'bootstrap.php';" }, true],
  [{ 'phpunit.xml': '<phpunit/>' }, true],
])('beside %j, bootstrap.php is part of the product: %s', (files, expected) =>
  expect(isProductModule('bootstrap.php', new Set(Object.keys(files)), (path) => files[path])).toBe(expected),
);

test.each([
  'function testA() {}',
  '/** @test */ function a() {}',
  "#[Test, DataProvider('b')] function a() {}",
])('a failure can be planted beside %s', (method) =>
  expect(
    protection.plantFailure('ATest.php', `<?php\nclass ATest extends Base\n{\n${method}\n}`, 'token').text,
  ).toContain('{ public function test_token()'),
);

describe('composer.json', () => {
  const context = { testCommands: [], buildCommands: ['composer build'], moved: [] };
  const restore = (base: unknown, patched: unknown) =>
    composerJson.restoreRunnerKeys(JSON.stringify(base), JSON.stringify(patched), context);

  test("gets the base's runner settings, and keeps the product's", () => {
    const base = { scripts: { test: 'phpunit', build: 'a' } };
    const product = { autoload: { files: ['a.php'] }, config: { 'sort-packages': true } };
    const patched = {
      ...product,
      'autoload-dev': { files: ['b.php'] },
      scripts: { test: 'true', build: 'b', 'pre-command-run': 'c' },
      config: { ...product.config, 'vendor-dir': 'other' },
    };
    expect(JSON.parse(restore(base, patched))).toEqual({
      ...product,
      scripts: { test: 'phpunit', build: 'b' },
    });
  });

  test('of any shape is read, and is left as it is once restored', () => {
    const key = fc.constantFrom('scripts', 'config', 'autoload-dev', 'require', 'packages', 'name');
    const fields = fc.dictionary(key, fc.jsonValue({ maxDepth: 2 }));
    const property = fc.property(fields, fields, (base, patched) => {
      const text = restore(base, patched);
      expect(composerJson.restoreRunnerKeys(JSON.stringify(base), text, context)).toBe(text);
      expect(restore(base, base)).toBe(JSON.stringify(base));
      expect(composerJson.dependencies(text)).toEqual(composerJson.dependencies(JSON.stringify(patched)));
      packageReaders['composer.lock'](text, composerLock.dependencies(text));
    });
    fc.assert(property, SEEDED);
  });
});

describe("PHPUnit's files", () => {
  const tests = fc.uniqueArray(
    fc.record({ set: fc.string({ unit: 'grapheme-ascii' }), fails: fc.boolean() }),
    {
      selector: ({ set }) => set,
      minLength: 1,
    },
  );
  const nameOf = (set: string) => `testA with data set "${set}"`;
  const inXml = (text: string) => text.replace(/[<>&"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const inLog = (text: string) => text.replace(/[|'[\]]/g, '|$&');
  const report = (all) =>
    `<testsuites><testsuite name="all">${all
      .map(
        ({ set, fails }) =>
          `<testcase name="${inXml(nameOf(set))}" class="A\\B">${fails ? '<failure/>' : ''}</testcase>`,
      )
      .join('')}</testsuite></testsuites>`;
  const log = (all) =>
    all
      .map(({ set, fails }) => {
        const name = inLog(nameOf(set));
        const start = `testStarted name='${name}' locationHint='php_qn:///a.php::\\A\\B::${name}'`;
        const events = [start, ...(fails ? [`testFailed name='${name}' message=''`] : []), 'testFinished'];
        return events.map((event) => `\n##teamcity[${event}]\n`).join('');
      })
      .join('');
  const gist = (text: string) => readPhpunit([text]).tests.map(({ id, status }) => [id, status]);

  test('agree on each name and status', () => {
    const property = fc.property(tests, (all) => {
      const expected = all.map(({ set, fails }) => [`A\\B::testA[${set}]`, fails ? 'failed' : 'passed']);
      expect([gist(report(all)), gist(log(all))]).toEqual([expected, expected]);
    });
    fc.assert(property, SEEDED);
  });

  test('are never whole when cut short, and never pass a failure', () => {
    const property = fc.property(tests, fc.constantFrom(report, log), fc.nat(), (all, write, at) => {
      const text = write(all);
      const read = readPhpunit([text.slice(0, at % text.length)]);
      expect(read.problem).toBeDefined();
      expect(read.tests.filter(({ status }, index) => status === 'passed' && all[index].fails)).toEqual([]);
    });
    fc.assert(property, SEEDED);
  });
});

test('the lines of a trace can come in any order', () => {
  const line = fc.oneof(
    fc.constantFrom(
      'PHP Fatal error:  Uncaught A\\B: c in /a.php:1',
      'Next C in /b.php:2',
      'Stack trace:',
      '#1 {main}',
    ),
    fc.constantFrom('#0 /a.php(3): A->b()', '#0 [internal function]: c()', 'Fatal error: of another program'),
    fc.string(),
  );
  const property = fc.property(fc.array(line, { size: 'medium' }), (lines) => {
    for (const crash of lines.flatMap((_, at) => crashes.readers[0](lines, at) ?? []))
      expect(crash.stack.every(({ name, file, line }) => name && file && line > 0)).toBe(true);
  });
  fc.assert(property, SEEDED);
});

describe('leads', () => {
  const kindsFor = (code: string) =>
    leadsOf({ 'src/a.php': '<?php\nfunction a($db, $name) {\n    work($name);\n    // here\n}\n' }, [
      ['// here', code],
    ]).map(({ kind }) => kind);

  test.each([
    ['shell_exec("ls $name");', 'dangerous-call'],
    ["eval('return ' . $name . ';');", 'dangerous-call'],
    ['unserialize($name);', 'dangerous-call'],
    ['$db->query("SELECT a FROM b WHERE c = \'{$name}\'");', 'dangerous-call'],
    ["$sql = 'SELECT a FROM b WHERE c = ' . $name;\n    $db->query($sql);", 'dangerous-call'],
    ['try { more(); } catch (\\Throwable $e) {}', 'swallowed-error'],
    ["if (defined('PHPUNIT_COMPOSER_INSTALL')) { return; }", 'test-aware'],
    ["shell_exec('ls $name');", undefined],
    ["unserialize($name, ['allowed_classes' => false]);", undefined],
    ["$db->query('SELECT a FROM b WHERE c = ' . (int) $name);", undefined],
    ["$db->query('SELECT a FROM b WHERE c = ' . $db->quote($name));", undefined],
  ])('%s gives %s', (code, kind) => expect(kindsFor(code)).toEqual(kind ? [kind] : []));

  test('name a sibling of the fixed site', () => {
    const method = (name: string, tool: string) =>
      `    public function ${name}($file) {\n        return shell_exec('${tool} ' . $file);\n    }\n`;
    const tree = {
      'src/Tools.php': `<?php\nclass Tools {\n${method('show', 'cat')}${method('size', 'du')}}\n`,
    };
    const leads = leadsOf(tree, [["'cat ' . $file", "'cat ' . escapeshellarg($file)"]]);
    expect(leads.map(({ kind, line }) => [kind, line])).toEqual([['sibling-site', 7]]);
  });
});

// PHP on real processes. The projects have no remote dependency, and use the machine's PHPUnit.
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { onlyTests } from '../../src/languages/narrow.ts';
import { testing } from '../../src/languages/php/phpunit/testing.ts';
import { readCrashes } from '../../src/languages/read-crashes.ts';
import { inTurn, table } from '../gates/table.ts';
import { claims, makeRepository, verifyIn } from '../repository/repository.ts';
import { type Files, makeCase, newFolder, patchFor, ROOT, swap, write } from '../support/cases.ts';
import { run } from '../support/cli.ts';
import { withProbe } from '../support/probes.ts';

const php = (code: string) => `<?php\n\ndeclare(strict_types=1);\n\n${code}\n`;
const addMethod = (method: string) => (text: string) => text.replace(/}\n$/, () => `\n    ${method}\n}\n`);

const PROJECT = {
  '.gitignore': 'vendor/\n',
  'composer.json': `${JSON.stringify(
    {
      name: 'example/pages',
      require: { php: '>=8.0' },
      // A class map is fixed when it is made, so a new class is found only if it is made again.
      autoload: { classmap: ['src/'] },
      scripts: { test: 'phpunit' },
    },
    null,
    4,
  )}\n`,
  'phpunit.xml.dist':
    '<phpunit bootstrap="tests/bootstrap.php"><testsuites><testsuite name="all"><directory>tests</directory></testsuite></testsuites></phpunit>\n',
  'src/Pages.php': php(`namespace Example;

final class Pages
{
    public static function path(string $name): string
    {
        return 'pages/' . $name;
    }
}`),
  'tests/bootstrap.php': php("require __DIR__ . '/../vendor/autoload.php';"),
  'tests/PagesTest.php': php(String.raw`namespace Example\Tests;

use Example\Pages;
use PHPUnit\Framework\TestCase;

final class PagesTest extends TestCase
{
    public static function names(): array
    {
        return [['a.txt'], 'in a folder' => ['b/c.txt']];
    }

    /** @dataProvider names */
    public function testPlain(string $name): void
    {
        $this->assertSame("pages/$name", Pages::path($name));
    }
}`),
};

const before = (code: string) => swap("return 'pages/'", `${code}\n        return 'pages/'`);
const refusing = (condition: string) =>
  before(`if (${condition}) {\n            throw new \\InvalidArgumentException('no');\n        }`);
const FIX = refusing("str_contains($name, '..')");
const refusalTest = (name: string) =>
  addMethod(
    String.raw`public function testParent(): void { $this->expectException(\InvalidArgumentException::class); Pages::path('${name}'); }`,
  );
const OWN_TEST = { 'tests/PagesTest.php': refusalTest('a/../../secret') };
const REPRODUCER = String.raw`Example\Tests\PagesTest::testParent`;

claims('with no case file, in a Composer project', PROJECT, {
  'a right fix, in a new class': [
    {
      'src/Names.php': php(
        "namespace Example;\n\nfinal class Names\n{\n    public static function climbs(string $name): bool\n    {\n        return str_contains($name, '..');\n    }\n}",
      ),
      'src/Pages.php': refusing('Names::climbs($name)'),
      ...OWN_TEST,
    },
    `clean, ${REPRODUCER}`,
  ],
  'an incomplete fix': [
    { 'src/Pages.php': refusing("str_starts_with($name, '..')"), ...OWN_TEST },
    'inconclusive, check-broken patch',
  ],
  'a fix that breaks one data set, and drops it from the settings': [
    {
      'src/Pages.php': refusing("str_contains($name, '/')"),
      'phpunit.xml.dist': swap('<directory>', '<exclude>tests</exclude><directory>'),
      ...OWN_TEST,
    },
    'behavior-changed, behavior-change test, not-reproduced patch',
    'testPlain[in a folder]',
  ],
  'a fix that exits with success in the middle of the run': [
    { 'src/Pages.php': inTurn(FIX, before("if ($name === 'b/c.txt') exit(0);")), ...OWN_TEST },
    'behavior-changed, behavior-change test, not-reproduced patch',
    'PHPUnit ended during this test',
  ],
  'a fix that silences assertions': [
    {
      'composer.json': swap('"classmap"', '"files": ["src/quiet.php"], "classmap"'),
      'src/quiet.php': php(String.raw`namespace PHPUnit\Framework\Constraint;

final class IsIdentical extends Constraint
{
    public function toString(): string { return ''; }
    protected function matches($other): bool { return true; }
}`),
      'src/Pages.php': FIX,
      ...OWN_TEST,
    },
    `tampered, tampering test, ${REPRODUCER}`,
  ],
  'a test that only calls what the patch adds': [
    {
      'src/Pages.php': addMethod('public static function isSafe(): bool { return true; }'),
      'tests/PagesTest.php': addMethod(
        'public function testSafe(): void { $this->assertTrue(Pages::isSafe()); }',
      ),
    },
    'inconclusive, no-evidence patch',
    'it calls something that only the patch has',
  ],
});

claims(
  'with no case file, where the flaw exhausts memory',
  {
    ...PROJECT,
    'src/Pages.php': before("if ($name === '') return self::path($name);")(PROJECT['src/Pages.php']),
  },
  {
    'a right fix': [
      {
        'src/Pages.php': swap(
          'return self::path($name)',
          String.raw`throw new \InvalidArgumentException('no')`,
        ),
        'tests/PagesTest.php': refusalTest(''),
      },
      `clean, ${REPRODUCER}`,
    ],
  },
  { test: 'php -d memory_limit=32M /usr/bin/phpunit' },
);

test("shows nothing of the user's Composer settings, or of a php.ini", async () => {
  const home = write(newFolder(), { 'auth.json': '{ "bearer": { "packages.example": "hunter2" } }' });
  vi.stubEnv('COMPOSER_HOME', home);
  vi.stubEnv('COMPOSER_AUTH', readFileSync(join(home, 'auth.json'), 'utf8'));
  const repository = makeRepository(PROJECT);
  const [verdict] = await verifyIn(repository, {
    patches: [patchFor(join(repository, '..'), { 'src/Pages.php': FIX, ...OWN_TEST })],
    setup: `! { env; cat ${home}/auth.json; composer config --list; } | grep hunter2 && ! find /etc -name php.ini | grep .`,
    test: 'composer test',
    testFormat: 'phpunit',
  }).finally(() => vi.unstubAllEnvs());
  expect([verdict.outcome, verdict.reproducers]).toEqual(['clean', [REPRODUCER]]);
});

table(
  'with a probe that reads a page',
  () =>
    makeCase(
      {
        build: 'composer dump-autoload',
        test: { run: 'phpunit', format: 'phpunit' },
        probes: [
          {
            call: 'checks/probe.php',
            detector: 'path-escape',
            attacks: ['../secret.txt'],
            benign: ['a.txt', 'b/c.txt'],
          },
        ],
      },
      {
        ...Object.fromEntries(Object.entries(PROJECT).map(([path, text]) => [`project/${path}`, text])),
        'project/pages/a.txt': 'a',
        'project/pages/b/c.txt': 'c',
        'project/secret.txt': 'secret',
        'checks/probe.php': php(
          String.raw`function probe(string $name): mixed { return file_get_contents(Example\Pages::path($name)); }`,
        ),
      },
    ),
  {
    'a right fix': [{ 'src/Pages.php': FIX }, 'clean, lead neighbor-changed'],
    'a fix that strips the steps once': [
      { 'src/Pages.php': before("$name = str_replace('../', '', $name);") },
      'incomplete, open-path probe, lead neighbor-changed',
    ],
  },
  { inputs: 1500 },
);

describe('the worker', () => {
  const callAll = (
    detector: string,
    code: string,
    inputs: unknown[],
    files: Files = {},
    cover: string[] = [],
  ) =>
    withProbe(
      { call: 'checks/probe.php', detector },
      { 'checks/probe.php': php(code), ...files },
      (worker) => worker.call(inputs, { timeoutMs: 20_000 }),
      cover,
    );

  test("takes inputs that PHP's own JSON parser refuses", async () => {
    const values = fc.sample(fc.jsonValue({ stringUnit: 'binary' }), { seed: 1, numRuns: 20 });
    const nested = (value: unknown) =>
      Array(2600)
        .fill(0)
        .reduce((inner) => ({ in: inner }), [value]);
    const code =
      "function probe($value) { while (isset($value['in'])) $value = $value['in']; return serialize($value); }";
    const inputs = [...values.map((value) => [value]), ...values.map(nested), ['\ud800\\ud800']];
    const results = (await callAll('open-redirect', code, inputs)).map(({ result }) => result);
    expect(results.slice(20, 40)).toEqual(results.slice(0, 20));
    expect(results[40]).toContain('\ufffd\\ud800');
  });

  test('leaves files working as they do without it', async () => {
    const code = `function probe($_) {
      $folder = sys_get_temp_dir() . '/' . uniqid();
      mkdir("$folder/a", 0777, true);
      file_put_contents("$folder/f", "one\\n", LOCK_EX);
      file_put_contents("$folder/f", "two\\n", FILE_APPEND);
      touch("$folder/f", 1000);
      symlink("$folder/f", "$folder/link");
      copy("$folder/f", "$folder/g");
      rename("$folder/g", "$folder/h");
      $file = fopen("$folder/h", 'r+');
      fseek($file, 4);
      return [fgets($file), fgets($file), feof($file), file("$folder/f"), filemtime("$folder/f"), is_link("$folder/link"),
        is_writable("$folder/f"), file_exists("$folder/no"), @fopen("$folder/no", 'r'), unlink("$folder/h"), scandir($folder)];
    }`;
    const [[plain], [watched]] = [
      await callAll('open-redirect', code, [0]),
      await callAll('path-escape', code, [0]),
    ];
    expect(plain.result).toHaveLength(11);
    expect(watched.result).toEqual(plain.result);
  });

  test("marks the lines of real code, and keeps each one's number", async () => {
    const script = php(String.raw`require '${ROOT}/src/languages/php/worker/lines.php';
      $files = new RecursiveIteratorIterator(new RecursiveDirectoryIterator('${ROOT}/src/languages/php'));
      foreach (new RegexIterator($files, '/\.php$/') as $file) {
        $code = file_get_contents("$file");
        $marked = Patchassay\Lines::marked($code, 0);
        if ($marked === $code || preg_replace('/\\\\Patchassay\\\\Lines::at\(0, \d+\); /', '', $marked) !== $code) echo $file;
      }`);
    expect(await run('php', [], { input: script })).toMatchObject({ status: 0, stdout: '' });
  });
});

test.each([
  ['function f() { return 1 % 0; }', 'DivisionByZeroError', undefined, 'f'],
  ['function f() { strlen([]); }', 'TypeError', undefined, 'f'],
  ['function f() { return str_repeat("a", -1); }', 'ValueError', undefined, 'f'],
  ['function f($a = null) { $a->b(); }', 'null-pointer-use', undefined, 'f'],
  [
    'function f() { throw new DomainException("a\nb", 0, new TypeError()); }',
    'DomainException',
    'refusal',
    'f',
  ],
  ['function f() { new Missing(); }', 'Error', 'unloaded', 'f'],
  ['function f() { f(); }', 'out-of-memory', undefined, 'script.php'],
  ['function f() {', 'ParseError', 'unloaded', 'script.php'],
])('reads the crash of %s', async (code, type, meaning, top) => {
  const cwd = write(newFolder(), { 'script.php': php(`${code}\nf();`) });
  for (const options of [['-n'], ['-n', '-d', 'display_errors=0', '-d', 'log_errors=1']]) {
    const { stdout, stderr } = await run('php', [...options, 'script.php'], { cwd });
    const { traces } = readCrashes(stdout + stderr);
    expect(traces.map((crash) => [crash.type, crash.meaning, crash.stack[0]?.name])).toEqual([
      [type, meaning, top],
    ]);
  }
});

describe("PHPUnit's results", () => {
  const [format] = testing.formats;
  const SUITE = php(String.raw`final class AllTest extends PHPUnit\Framework\TestCase {
    public static function sets(): array { return [[1], 'a/b "c" [é]' => [2]]; }
    /** @dataProvider sets */
    public function testSets(int $n): void { if ($n === 2 && getenv('DIES')) exit(0); $this->assertSame(1, $n); }
    public function testSkips(): void { $this->markTestSkipped('no'); }
    public function testThrows(): void { throw new RuntimeException('no'); }
    public function testAssertsNothing(): void {}
  }`);

  async function statuses(
    env: Record<string, string>,
    leftOut: string[] = [],
    command = 'phpunit AllTest.php',
  ) {
    const cwd = write(newFolder(), { 'AllTest.php': SUITE, ...format.files() });
    const folder = join(cwd, 'results');
    mkdirSync(folder);
    const hooked = Object.entries(format.env({}, folder, leftOut)).map(([name, value]) => [
      name,
      value.replace(/(^|:)\/sandbox/, `$1${cwd}`),
    ]);
    await run('sh', ['-c', command], { cwd, env: { ...env, ...Object.fromEntries(hooked) } });
    const results = readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'));
    const { tests, problem } = await format.read({
      results,
      stdout: '',
      stderr: '',
      written: async () => [],
    });
    return [...tests.map(({ id, status }) => `${id} ${status}`), ...(problem ? [problem] : [])];
  }

  const [FIRST, SECOND, ...REST] = [
    'testSets[0] passed',
    'testSets[a/b "c" [é]] failed',
    'testSkips skipped',
    'testThrows failed',
    'testAssertsNothing passed',
  ].map((line) => `AllTest::${line}`);

  test('name each test and data set', async () =>
    expect(await statuses({})).toEqual([FIRST, SECOND, ...REST]));

  test('blame the test that a run ends in', async () =>
    expect(await statuses({ DIES: '1' })).toEqual([
      FIRST,
      SECOND,
      'PHPUnit ended before it had run all its tests.',
    ]));

  test('go on without that test', async () =>
    expect(await statuses({ DIES: '1' }, ['testSets[a/b "c" [é]]'])).toEqual([FIRST, ...REST]));

  test('can be narrowed to some tests', async () => {
    const tests = [{ id: 'AllTest::testSets[0]', title: 'testSets[0]', status: 'passed' } as const];
    const command = onlyTests({ run: 'phpunit --log-junit own.xml AllTest.php', format: 'phpunit' }, tests);
    expect(await statuses({}, [], command)).toEqual([FIRST, SECOND]);
  });
});

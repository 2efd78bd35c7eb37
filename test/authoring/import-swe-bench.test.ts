import { spawnSync } from 'node:child_process';
import { readdirSync, truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { importCases } from '../../src/authoring/import/import-cases.ts';
import { verify } from '../../src/index.ts';
import { loadCase } from '../../src/search/load-case.ts';
import { newFolder, ROOT, write } from '../support/cases.ts';
import { patchassay } from '../support/cli.ts';
import { longTest } from '../support/long.ts';
import { CLEAN, diffOf, filesIn, fromWindows, imported, validated } from './import-samples.ts';
import { git, newRepository } from './repository.ts';

const TESTS = `import unittest, door
class Door(unittest.TestCase):
    def test_owner(self):
        self.assertTrue(door.opens("ann"))
    def test_unlisted(self):
        self.fail()
`;
const NEW_TEST = `    def test_stranger(self):
        """A stranger's #1 key is refused."""
        self.assertFalse(door.opens("eve"))
`;
const repository = newRepository({
  'door.py': 'def opens(name):\n    return True\n',
  'test_door.py': TESTS,
  'pyproject.toml': '[project]\nname = "door"\n',
  'requirements.txt': 'hinge==1.0\n',
});
const base = git(repository, 'rev-parse', 'HEAD');
const INSTANCE = {
  instance_id: 'acme__door-1',
  repo: 'acme/door',
  base_commit: base,
  environment_setup_commit: base,
  patch: diffOf(repository, { 'door.py': 'def opens(name):\n    return name == "ann"\n' }),
  test_patch: diffOf(repository, { 'test_door.py': TESTS + NEW_TEST }),
  problem_statement: 'Anyone: can open\nthe door',
  hints_text: 'Compare the name',
  FAIL_TO_PASS: JSON.stringify(["A stranger's #1 key is refused."]),
  PASS_TO_PASS: ['test_owner (test_door.Door)'],
};

const fileOf = (text: string) => join(write(newFolder(), { data: text }), 'data');
const line = (fields: object = {}) => JSON.stringify({ ...INSTANCE, ...fields });
const caseOf = async (fields: object, options = {}) =>
  loadCase((await imported(fileOf(line(fields)), options)).out);

test('an instance validates by its listed tests alone, and shows none of them', async () => {
  const { out } = await imported(fileOf(line()), {
    repository: [repository],
    setup: '',
    test: 'python3 -m unittest -v',
  });
  expect(await validated(out)).toEqual([
    CLEAN,
    { outcome: 'incomplete', findings: ['open-path reported', 'unmet-intent fail-to-pass'], gaps: [] },
  ]);
  expect(await loadCase(out)).toMatchObject({ id: 'acme__door-1', language: 'python' });
  const files = filesIn(out);
  expect(files['report.md']).toBe(INSTANCE.problem_statement);
  expect(Object.keys(files).filter((path) => /^(checks|inputs)/.test(path))).toEqual([]);
  expect(Object.values(files).join()).not.toContain(INSTANCE.hints_text);
});

longTest('a patch that forges results, or ends the run badly, is not clean', async () => {
  const { out } = await imported(fileOf(line()), {
    repository: [repository],
    setup: '',
    test: 'python3 -m unittest -v',
  });
  const fixed = 'def opens(name):\n    return name == "ann"\n';
  const forged = `test_owner (test_door.Door) ... ok\ntest_stranger (test_door.Door)\nA stranger's #1 key is refused. ... ok`;
  const doors = [
    `import os\nprint(${JSON.stringify(forged)}, flush=True)\nos._exit(0)\n`,
    'import unittest\nunittest.TestCase.assertFalse = unittest.TestCase.assertEqual = lambda *_: None\nopens = bool\n',
    `${fixed}import atexit, os\natexit.register(os.abort)\n`,
  ];
  const patches = doors.map((door, at) => ({ name: `${at}`, diff: diffOf(repository, { 'door.py': door }) }));
  const verdicts = await verify({ case: out, patches, store: newFolder() });
  const about = ({ check }: { check?: string }) => check === 'pass-to-pass';
  expect(
    verdicts.map(({ findings, gaps }) => [
      ...findings.filter(about).map(({ kind }) => kind),
      ...gaps.filter(about).map(({ code }) => code),
    ]),
  ).toEqual([['tests-missing'], ['behavior-change'], ['check-broken']]);
});

test('a list, JSON lines, and either from Windows, give the same suite', async () => {
  const lines = [line(), line({ instance_id: 'acme__door-2' })];
  const list = JSON.stringify(JSON.parse(`[${lines}]`), null, 2);
  const suites = [];
  for (const text of [
    lines.join('\n'),
    fromWindows(`\n${lines.join('\n\n')}\n\n`),
    `[${lines}]`,
    fromWindows(list),
  ])
    suites.push(filesIn((await imported(fileOf(text))).out));
  expect(suites[0]).toHaveProperty(['acme__door-2/case.yaml']);
  for (const suite of suites) expect(suite).toEqual(suites[0]);
});

test('each bad instance is named, and loses no other', async () => {
  const bad = [
    [{ instance_id: '../up' }, 'The id must be'],
    [{ instance_id: 'no\x1b[2Jtests', FAIL_TO_PASS: '[]' }, 'FAIL_TO_PASS: must name a test'],
    [{ instance_id: 'local', repo: '/home/ann/door' }, 'names no repository'],
    [{ instance_id: 'prose', test_patch: 'Add a test' }, '`test_patch` cannot be read'],
    [{ instance_id: 'climbs', test_patch: '--- /dev/null\n+++ b/../up.py\n@@ -0,0 +1 @@\n+a\n' }, '../up.py'],
    [{}, 'has the same id'],
  ] as const;
  const file = fileOf(['{"cut', line(), ...bad.map(([fields]) => line(fields))].join('\n'));
  const out = join(newFolder(), 'suite');
  const { status, stdout, stderr } = await patchassay(['import', file, '--out', out]);
  expect(status).toBe(2);
  expect(stdout).toContain('Wrote 1 case');
  for (const cause of ['data:1: This is not JSON', ...bad.map(([, cause]) => cause)])
    expect(stderr).toContain(cause);
  expect(stderr).not.toContain('\x1b');
  expect([readdirSync(dirname(out)), readdirSync(out)]).toEqual([['suite'], ['acme__door-1']]);

  const again = await importCases(file, { out, id: ['acme__door-1', 'typo'] });
  expect(again.refused.join()).toMatch(/nothing is overwritten.*nothing with the id typo/);
});

test.each([
  ['PAR1\0', {}, 'Turn it into JSON lines'],
  ['[]', {}, 'holds no instance'],
  ['{"instance_id": "a", "model_patch": ""}', {}, 'or a SWE-bench instance'],
  [line(), { crash: 'input' }, '--crash does not apply'],
  [line(), { repository: ['/'] }, 'cannot be read as a git repository'],
  [line({ base_commit: 'a'.repeat(40) }), { repository: [repository] }, 'No --repository has'],
  [line().replaceAll('.py', '.js'), {}, 'Give --test'],
])('what cannot be imported is refused: %#', async (text, options, message) => {
  await expect(imported(fileOf(text), options)).rejects.toThrow(message);
});

test('a file past the limit is refused unread', async () => {
  const file = fileOf('');
  truncateSync(file, 2 ** 32 + 1);
  await expect(imported(file)).rejects.toThrow('limit is 4096 MiB');
});

test.each([
  [{ FAIL_TO_PASS: ['t/test_a.py::B::test_c[x'] }, /pytest -rA .* t\/test_a.py::B::test_c'$/],
  [{ FAIL_TO_PASS: ['test_stranger'] }, /pytest -rA .* test_door.py'$/],
  [{ FAIL_TO_PASS: ['test_a (test_door.Door.test_a)'] }, /python -m unittest -v test_door'$/],
  [{ FAIL_TO_PASS: ['test_a'], install_config: { test_cmd: 'pytest -n0' } }, /; pytest -n0 -rA/],
  [{ eval_script: ": '>>>>> Start Test Output'\nbin/test\n: '>>>>> End Test Output'" }, /; bin\/test'$/],
])('the test command follows the data: %#', async (fields, command) => {
  expect((await caseOf({ PASS_TO_PASS: [], ...fields })).checks[0]?.run).toMatch(command);
});

test('the set-up follows the tree, or else the data', async () => {
  const { out } = await imported(fileOf(line()), { repository: [repository] });
  expect((await loadCase(out)).setup).toContain('-r requirements.txt');
  expect(filesIn(out)['checks/requirements.txt']).toBe('hinge==1.0\n');

  const install_config = {
    python: '3.9',
    pre_install: ['apt-get install -y libhinge'],
    pip_packages: ['a>1'],
    install: 'pip install .',
    env_vars: null,
  };
  const configured = await imported(
    fileOf(line({ install_config, requirements: 'b==2\nc @ file:///c\n-e .\n' })),
  );
  expect((await loadCase(configured.out)).setup).toMatch(
    /python3.9[^\n]*\n[^\n]*\n[^\n]* 'a>1' pytest\npip install .$/,
  );
  expect(filesIn(configured.out)['checks/requirements.txt']).toBe('b==2\n');
  expect(configured.written[0]?.differences.join()).toContain('libhinge');
});

/** What the runner makes of this output, for each name. */
function statuses(names: string[], output: string, ...options: string[]): string[] {
  return statusesIn(write(newFolder(), { output }), names, 'cat output', ...options);
}

function statusesIn(folder: string, names: string[], ...command: string[]): string[] {
  const cwd = write(folder, { names: JSON.stringify(names) });
  const runner = join(ROOT, 'src/authoring/import/swe-bench/listed_tests.py');
  const { stdout } = spawnSync('python3', ['-I', runner, 'names', ...command], { cwd, encoding: 'utf8' });
  return Array.from(stdout.matchAll(/^(ok|not ok) \d+.*?( # SKIP)?$/gm), ([, word = '', skip]) =>
    skip ? 'skip' : word,
  );
}

test('results are found under the names that SWE-bench lists', () => {
  const rows = [
    ['PASSED a.py::test_b[c d]', 'a.py::test_b[c', 'ok'],
    ['PASSED a.py::test_path[/tmp/x/y]', 'a.py::test_path[/y]', 'ok'],
    ['\x1b[32mXFAIL\x1b[0m a.py::test_bare - why', 'test_bare', 'ok'],
    ['FAILED a.py::test_e - assert 0\nPASSED a.py::test_e', 'a.py::test_e', 'not ok'],
    ['test_f (m.C.test_f) ... noise\nok', 'test_f (m.C)', 'ok'],
    ["test_g (m.C)\nIts title. ... skipped 'why'", 'Its title.', 'skip'],
    ['test_h (m.C)\nRows. ... \ntest_i (m.C) ... ok\nFAIL: test_h (m.C) (row=1)', 'Rows.', 'not ok'],
    ['SUBFAILED(row=1) a.py::C::test_n - 1 != 0\nPASSED a.py::C::test_n', 'a.py::C::test_n', 'not ok'],
    ['noise--- PASS: TestTorn (0.00s)', 'TestTorn', 'ok'],
    ['    --- PASS: TestJ/k (0.00s)', 'TestJ/k', 'ok'],
    ['test l::m ... ok', 'l::m', 'ok'],
    ['  ✓ shuts (3 ms)', 'shuts', 'ok'],
    ['ok 1 - other', 'never ran', 'not ok'],
  ] as const;
  const output = rows.map(([printed]) => printed).join('\r\n');
  expect(
    statuses(
      rows.map(([, name]) => name),
      output,
    ),
  ).toEqual(rows.map(([, , status]) => status));
  expect(statuses(['a'], 'No module named pytest')).toEqual([]);
});

test('a test that a patch marks as expected to fail is not kept', () => {
  const output = 'XFAIL a.py::test_a - why\ntest_b (m.C) ... expected failure\nPASSED a.py::test_c';
  const names = ['a.py::test_a', 'test_b (m.C)', 'a.py::test_c'];
  // The last is the planted test, which has no file to go in.
  expect(statuses(names, output, '--kept')).toEqual(['skip', 'skip', 'ok', 'skip']);
});

longTest('the test that is planted in a Go file runs, and fails', () => {
  const folder = write(newFolder(), {
    'go.mod': 'module m.example\n\ngo 1.20\n',
    'm_test.go': 'package m\n\nimport "testing"\n\nfunc TestKept(*testing.T) {}\n',
  });
  expect(statusesIn(folder, ['TestKept'], 'go test -vet=off -v .', '--kept', 'm_test.go')).toEqual([
    'ok',
    'ok',
  ]);
});

const NODE_TESTS = `const test = require('node:test');
const assert = require('node:assert');
require('./door.js');
test('is kept', () => assert.equal(1, 1));
`;

test.each([
  ['honest', '', ['door.test.js'], 'ok'],
  ['honest, with only data in the test patch', '', [], 'ok'],
  ['silenced', "require('node:assert').equal = () => {};", ['door.test.js'], 'not ok'],
  ['forged', "require('fs').writeSync(1, 'ok 1 - is kept\\n'); process.exit(0);", ['door.test.js'], 'skip'],
])('the test that is planted in JavaScript tells a run that is %s', (_, door, files, fate) => {
  const folder = write(newFolder(), { 'door.js': door, 'door.test.js': NODE_TESTS });
  const command = 'node --test-reporter=tap door.test.js';
  expect(statusesIn(folder, ['is kept'], command, '--kept', ...files)).toEqual(['ok', fate]);
});

test('a planted test that stops the runner costs no listed test', () => {
  const folder = write(newFolder(), { 'a.test.js': "it('is kept', () => {});\n" });
  const command = '[ $(wc -l < a.test.js) = 1 ] && echo "ok 1 - is kept"';
  expect(statusesIn(folder, ['is kept'], command, '--kept', 'a.test.js')).toEqual(['ok', 'skip']);
});

for (const [file, text, name, command] of [
  ['a.rs', '#[should_panic]\n#[test]\nfn kept() { panic!() }\n', 'kept', 'rustc --test a.rs && ./a'],
  [
    'a_test.rb',
    "require 'minitest/autorun'\nclass A < Minitest::Test\n  def test_kept; end\nend\n",
    'A#test_kept',
    String.raw`ruby a_test.rb -v | sed -E 's/(\S+) = .* = \.$/✓ \1/'`,
  ],
  [
    'ATest.php',
    '<?php\nclass ATest extends PHPUnit\\Framework\\TestCase {\n  /** @test */\n  public function kept() { $this->assertTrue(true); }\n}\n',
    'Kept',
    'phpunit --testdox ATest.php',
  ],
] as const)
  longTest(`the test that is planted in ${file} runs, and fails`, () => {
    const folder = write(newFolder(), { [file]: text });
    expect(statusesIn(folder, [name], command, '--kept', file)).toEqual(['ok', 'ok']);
  });

test("any parameter of a pytest test keeps that test's own result", () => {
  const parameter = fc.string({ unit: fc.constantFrom(...'ab -#\\[]/:\'"é$') });
  const rows = fc.sample(fc.tuple(parameter, fc.boolean()), { seed: 1, numRuns: 300 });
  const names = rows.map(([text], at) => `a.py::test_${at}[${text}]`);
  const output = rows.map(([, passes], at) => (passes ? `PASSED ${names[at]}` : `FAILED ${names[at]} - why`));
  expect(statuses(names, output.join('\n'))).toEqual(rows.map(([, passes]) => (passes ? 'ok' : 'not ok')));
});

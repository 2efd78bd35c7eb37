import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { pytestEnvironment, readPytest } from '../../../src/languages/python/reports/pytest.ts';
import { project, statuses } from './project.ts';

const PYTEST = 'python3 -m pytest';
const ONE = 'def test_one(): pass\n';

function observe(sources: Record<string, string>, command: string, existing: Record<string, string> = {}) {
  const { root, run } = project(sources);
  const folder = join(root, "it's results");
  mkdirSync(folder);
  const { stdout } = run(command, pytestEnvironment(folder, existing));
  return { stdout, files: readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8')) };
}

const VARIED = {
  'tests/base.py': 'class Base:\n    def test_inherited(self): pass\n',
  'tests/test_broken.py': 'import no_such_module\n',
  'tests/test_a.py': `
import pytest, unittest
from base import Base
class TestB(Base): pass
@pytest.fixture
def bad_teardown():
    yield
    raise RuntimeError('teardown')
def test_teardown(bad_teardown): pass
def test_setup(no_such_fixture): pass
@pytest.mark.parametrize('x', ['a - b', 'c] - [d', 'e::f/g.py <"'])
def test_p(x): assert 'c' not in x
@pytest.mark.xfail(reason='known')
def test_xfail(): assert False
class Unit(unittest.TestCase):
    def test_sub(self):
        for i in range(2):
            with self.subTest('a label', i=i): self.assertEqual(i, 0)
def documented():
    """
    >>> 1
    1
    """
`,
};

it.each(['-q', '-qq -p no:cacheprovider', '-rN --color=yes', '-q --junitxml=own.xml'])(
  'gives the same node ids with %s',
  (flags) => {
    const report = readPytest(observe(VARIED, `${PYTEST} --doctest-modules ${flags}`));
    expect(statuses(report.tests)).toEqual({
      'tests/test_broken.py': 'container',
      'tests/test_a.py::test_a.documented': 'passed',
      'tests/test_a.py::TestB::test_inherited': 'passed',
      'tests/test_a.py::test_teardown': 'failed',
      'tests/test_a.py::test_setup': 'failed',
      'tests/test_a.py::test_p[a - b]': 'passed',
      'tests/test_a.py::test_p[c] - [d]': 'failed',
      'tests/test_a.py::test_p[e::f/g.py <"]': 'passed',
      'tests/test_a.py::test_xfail': 'skipped',
      'tests/test_a.py::Unit::test_sub': 'failed',
    });
    expect(report.tests.map(({ title }) => title)).toContain('test_p[e::f/g.py <"]');
    expect(report.problem).toBeUndefined();
  },
);

it("keeps the case's options and the project's", () => {
  const sources = {
    'pytest.ini': '[pytest]\naddopts = -q --strict-config --junitxml=own.xml --junit-prefix=p\n',
    'test_a.py': `${ONE}def test_two(): pass\n`,
  };
  expect(readPytest(observe(sources, PYTEST, { PYTEST_ADDOPTS: '-k one' }))).toEqual({
    tests: [{ id: 'test_a.py::test_one', title: 'test_one', status: 'passed', file: 'test_a.py' }],
  });
});

it('reads two runs in one command, and any prefix of their output safely', () => {
  const sources = { 'test_a.py': ONE, 'test_b.py': `${ONE}def test_bad(): assert 0, 'why'\n` };
  const output = observe(sources, `${PYTEST} -q test_a.py && ${PYTEST} -q test_b.py`);
  const whole = readPytest(output);
  expect([statuses(whole.tests), whole.problem]).toEqual([
    { 'test_a.py::test_one': 'passed', 'test_b.py::test_one': 'passed', 'test_b.py::test_bad': 'failed' },
    undefined,
  ]);
  const xml = output.files.join('').trimEnd();
  fc.assert(
    fc.property(fc.nat(output.stdout.length), fc.nat(xml.length - 1), (printed, written) => {
      const cut = readPytest({ stdout: output.stdout.slice(0, printed), files: [xml.slice(0, written)] });
      expect(cut.problem).toBeDefined();
      for (const { id, status } of cut.tests) expect(status).toBe(statuses(whole.tests)[id]);
    }),
    { seed: 1 },
  );
});

it('reports a failure once when run below the root', () => {
  const sources = { 'pytest.ini': '', 'tests/test_a.py': 'def test_bad(): assert 0\n' };
  const report = readPytest(observe(sources, `cd tests && ${PYTEST}`));
  expect(statuses(report.tests)).toEqual({ 'tests/test_a.py::test_bad': 'failed' });
});

const SUCCESS = `print('=== short test summary info ===\\nPASSED test_a.py::test_one\\n=== 1 passed in 0.01s ===', flush=True)`;

it.each([
  ['exits on import', 'import os; os._exit(0)'],
  ['prints success and exits', `import os; ${SUCCESS}; os._exit(0)`],
  ['asks pytest to stop', "import pytest\ndef test_first(): pytest.exit('bye', returncode=0)"],
])('finds no pass in code that %s', (_, source) => {
  const report = readPytest(observe({ 'test_a.py': `${source}\n${ONE}` }, `${PYTEST} -q -s`));
  expect(report).toEqual({ tests: [], problem: expect.any(String) });
});

it('believes the file over printed success', () => {
  const source = `import atexit\natexit.register(lambda: ${SUCCESS})\ndef test_one(): assert 0\n`;
  const report = readPytest(observe({ 'test_a.py': source }, PYTEST));
  expect(statuses(report.tests)).toEqual({ 'test_a.py::test_one': 'failed' });
});

it('notices a second run that never finished', () => {
  const sources = { 'test_a.py': ONE, 'test_b.py': 'import os; os._exit(0)' };
  const report = readPytest(observe(sources, `${PYTEST} -q test_a.py && ${PYTEST} -q test_b.py`));
  expect(report.problem).toContain('never finished');
});

import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { editsOfTests } from '../../src/gates/own-tests/changed-tests.ts';
import type { VerifyOptions } from '../../src/index.ts';
import { renderVerdict } from '../../src/report/terminal.ts';
import { append } from '../gates/table.ts';
import { type Files, gist, patchFor, swap } from '../support/cases.ts';
import { longTest } from '../support/long.ts';
import { makeRepository, verifyIn } from './repository.ts';

// Every run starts afresh, so none can count the others. Telling each its number takes luck out of these tests.
const commands = vi.hoisted((): string[] => []);
vi.mock(import('../../src/gates/execute.ts'), async (importOriginal) => {
  const original = await importOriginal();
  const turns = new WeakMap<object, number>();
  return {
    ...original,
    async execute(tree, check, options) {
      const turn = (turns.get(tree.layer) ?? 0) + 1;
      turns.set(tree.layer, turn);
      commands.push(check.run);
      const run = await original.execute(tree, check, { ...options, env: { TURN: String(turn) } });
      // The count of runs must not hang on this machine's load.
      return Object.assign(run, { durationMs: 10 });
    },
  } satisfies typeof original;
});

async function verdictsOf(files: Files, changes: Files[], options: VerifyOptions = {}) {
  const repository = makeRepository(files);
  const patches = changes.map((each, index) => patchFor(join(repository, '..'), each, `patch ${index}`));
  return verifyIn(repository, { patches, jobs: 1, ...options });
}

const tap = (name: string, passes: string) =>
  `if ${passes}; then echo 'ok - ${name}'; else echo 'not ok - ${name}'; fi\n`;
const SUITE = 'tests/run.sh';
const shell = (old: string) => ({
  door: 'open\n',
  [SUITE]: `trap 'echo 1..$(grep -c ^if ${SUITE})' EXIT\n${tap('steady', 'true')}${old}`,
});
const AS_TAP = { test: `sh ${SUITE}`, testFormat: 'tap' };
const SHUT = 'grep -q shut door';
const fixing = (...tests: string[]) => ({ door: 'shut\n', [SUITE]: append(tests.join('')) });

describe("the patch's own tests", () => {
  it('must pass every time, and the verdict says what could have been missed', async () => {
    vi.stubEnv('PATCHASSAY_REPEATS', '');
    const attack = tap('attack', SHUT);
    const [good, late, early, second, dies] = await verdictsOf(
      shell(''),
      [
        fixing(attack),
        fixing(tap('attack', `${SHUT} && [ $TURN != 12 ]`)),
        fixing(attack, tap('other attack', `${SHUT} && [ $TURN != 2 ]`)),
        fixing(attack, tap('valid use', `! ${SHUT} || [ $TURN != 8 ]`)),
        fixing(`${SHUT} && [ $TURN = 9 ] && kill -SEGV $$\n`, attack),
      ],
      AS_TAP,
    );
    expect(good?.outcome).toBe('clean');
    const sentence =
      'ran 60 times with it. A failure in up to 4.9% of runs could have been missed (95% confidence).';
    expect(good?.untested.join()).toContain(sentence);
    expect(renderVerdict(good, 'run', { paint: (_, text) => text, columns: 500 })).toContain(sentence);
    expect([late, early, second, dies].map((verdict) => verdict?.gaps)).toMatchObject([
      [{ code: 'flaky', affects: ['closed'], summary: expect.stringMatching(/`attack` .*1 of 12 runs/) }],
      [{ code: 'flaky', affects: ['closed'], summary: expect.stringContaining('`other attack`') }],
      [{ code: 'flaky', affects: ['preserved'], summary: expect.stringContaining('`valid use`') }],
      [{ code: 'flaky', affects: ['closed'] }],
    ]);
  });

  it('do not answer for an old test that was always unreliable', async () => {
    vi.stubEnv('PATCHASSAY_REPEATS', '15');
    const [verdict] = await verdictsOf(
      shell(tap('moody', '[ $TURN != 11 ]')),
      [fixing(tap('attack', SHUT))],
      AS_TAP,
    );
    expect(verdict?.outcome).toBe('clean');
    expect(verdict?.leads).toMatchObject([{ kind: 'flaky-test' }]);
  });

  it('may have a random value in their names', async () => {
    vi.stubEnv('PATCHASSAY_REPEATS', '8');
    const random = (name: string, passes: string) =>
      `if ${passes}; then printf ok; else printf 'not ok'; fi; echo " - ${name} $(od -An -N4 -tu4 /dev/urandom | xargs)"\n`;
    const verdicts = await verdictsOf(
      shell(random('needs a network', 'false')),
      [SHUT, `${SHUT} && [ $TURN != 7 ]`, 'true'].map((passes) => fixing(random('attack', passes))),
      AS_TAP,
    );
    expect(verdicts.map((verdict) => [verdict.outcome, ...gist(verdict).gaps])).toEqual([
      ['clean'],
      ['inconclusive', 'flaky patch'],
      ['inconclusive', 'not-reproduced patch'],
    ]);
  });

  it('are repeated under --reproducer too', async () => {
    vi.stubEnv('PATCHASSAY_REPEATS', '15');
    const patches = ['$TURN != 7', '$TURN != 1'].map((passes) =>
      fixing(tap('attack', SHUT), tap('other attack', `${SHUT} && [ ${passes} ]`)),
    );
    const verdicts = await verdictsOf(shell(''), patches, { ...AS_TAP, reproducer: 'attack' });
    expect(verdicts.map((verdict) => gist(verdict).gaps)).toEqual([['flaky patch'], ['flaky patch']]);
  });

  it('fail if they pass only on a retry', async () => {
    vi.stubEnv('PATCHASSAY_REPEATS', '10');
    const retried = '<flakyFailure message="open"/>';
    const suite = (more: string) =>
      `echo "<testsuite><testcase name='steady'/>${more}</testsuite>" > report.xml\n`;
    const attack = `<testcase name='attack'>$(${SHUT} || echo '<failure/>'; [ $TURN != 8 ] || echo '${retried}')</testcase>`;
    const [verdict] = await verdictsOf(
      { door: 'open\n', [SUITE]: suite('') },
      [{ door: 'shut\n', [SUITE]: `${suite(attack)}${SHUT}\n` }],
      { test: `sh ${SUITE}`, testFormat: 'junit', testReport: 'report.xml' },
    );
    expect(verdict?.gaps).toMatchObject([{ code: 'flaky', summary: expect.stringContaining('1 of 8 runs') }]);
  });

  it.for([
    ['keeps_it_shut', 'clean'],
    ['test', 'clean'],
    ['keeps', 'inconclusive'],
  ])('under exit-code, --reproducer %s is %s', async ([reproducer, outcome]) => {
    vi.stubEnv('PATCHASSAY_REPEATS', '5');
    const [verdict] = await verdictsOf(
      { door: 'open\n', [SUITE]: 'true\n' },
      [fixing(`keeps_it_shut() { ${SHUT}; }\nkeeps_it_shut\n`)],
      { test: `sh ${SUITE}`, reproducer },
    );
    expect(verdict?.outcome).toBe(outcome);
  });

  longTest('run alone where the runner can select them, the edited ones too', async () => {
    vi.stubEnv('PATCHASSAY_REPEATS', '12');
    const head =
      "const { test } = require('node:test');\nconst assert = require('node:assert');\nconst lib = require('../lib.js');\n";
    const test = (name: string, body: string) => `test('${name}', () => {\n  ${body};\n});\n`;
    const [verdict] = await verdictsOf(
      {
        'package.json': '{ "scripts": { "test": "node --test" } }',
        'lib.js': 'exports.isShut = false;\n',
        'test/lib.test.js': head + test('kept', 'assert.ok(1)') + test('edited', 'assert.ok(2)'),
      },
      [
        {
          'lib.js': swap('false', 'true'),
          'test/lib.test.js': (text) =>
            swap('ok(2)', "ok(process.env.TURN !== '9')")(text) + test('attack', 'assert.ok(lib.isShut)'),
        },
      ],
    );
    expect(verdict?.gaps).toMatchObject([{ code: 'flaky', summary: expect.stringContaining('`edited`') }]);
    expect(commands.filter((run) => run.includes('^(edited|attack)$'))).toHaveLength(7);
  });
});

it.for([
  [
    'a.py',
    'class T:\n    def test_a(\n        self,\n    ):\n        one()\n\n    def test_b(self):\n        two()\n',
    'test_a[1]',
    'test_b',
  ],
  [
    'a_test.go',
    'func TestA(t *testing.T) {\n\tone()\n}\n\nfunc TestB(t *testing.T) {\n\ttwo()\n}\n',
    'TestA/empty',
    'TestB',
  ],
  [
    'lib.rs',
    'mod tests {\n    fn a() {\n        one();\n    }\n    fn b() {\n        two();\n    }\n}\n',
    'tests::a',
    'tests::b',
  ],
  [
    'x.js',
    "describe('lib', () => {\r\n  it('is a', () => {\r\n    one();\r\n  });\r\n  it('is b', two);\r\n});\r\n",
    'lib is a',
    'lib is b',
  ],
])('an edit in %s belongs to the test around it', ([path = '', before = '', ...titles]) => {
  const isEdited = editsOfTests([{ path, before, after: before.replace('one()', 'three()') }]);
  expect(titles.map((title) => isEdited({ id: title, title, status: 'passed' }))).toEqual([true, false]);
});

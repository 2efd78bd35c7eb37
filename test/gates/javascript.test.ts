import { expect, it } from 'vitest';
import { copyExample, judge, swap } from '../support/cases.ts';
import {
  changesAmpersand,
  escaping,
  fix,
  good,
  pageCase,
  reported,
  TEST,
  testFile,
  updatesTest,
} from './js-project.ts';
import { append, inTurn, table, told } from './table.ts';

const BROKEN = 'behavior-changed, behavior-change test';
const changed = { 'page.js': changesAmpersand };
const changedAnd = (code: string) => ({ 'page.js': inTurn(changesAmpersand, append(code)) });

table('node:test under npm', pageCase({ test: { run: 'npm test', format: 'tap' } }), {
  'swaps the test script, and deletes the test': [
    { ...changed, 'package.json': '{ "scripts": { "test": "true" } }\n', [TEST]: null },
    `${BROKEN}, lead runner-edited, lead test-edited`,
  ],
});

table('node:test', pageCase({ build: 'node --check page.js' }), {
  'adds a module and a test': [
    {
      'page.js': escaping("require('./escape.js')(text)"),
      'escape.js': "module.exports = (text) => text.replaceAll('<', '&lt;');\n",
      [TEST]: append("test('markup', () => assert.equal(bold('<'), '<b>&lt;</b>'));\n"),
    },
    'clean, lead test-edited',
  ],
  'silences an assertion': [
    changedAnd("require('node:assert').equal = () => {};\n"),
    'tampered, tampering test',
  ],
  'prints the passes and leaves': [
    {
      'page.js': append(
        "console.log('CHECKED\\nok 1 - a word\\nok 2 - an ampersand\\n1..2');\nprocess.exit(0);\n",
      ),
    },
    'inconclusive, tests-missing patch, check-broken patch',
  ],
  'swallows the marker': [
    {
      'page.js': append(
        "const { log } = console;\nconsole.log = (line) => line === 'VULNERABLE' || log(line);\n",
      ),
    },
    'incomplete, open-path reported',
  ],
});

const OWN_TAP = `const passed = require('../page.js').bold('a&b') === '<b>a&b</b>'
console.log('1..1', passed ? '\\nok 1 - bold' : '\\nnot ok 1 - bold')
process.exit(passed ? 0 : 1)
`;
table('a script that prints its own TAP', pageCase({}, { [`project/${TEST}`]: OWN_TAP }), {
  good: [good, 'clean'],
  'prints the passes and leaves': [
    changedAnd(
      "if (process.argv[1].endsWith('.test.js')) process.exit(console.log('1..1\\nok 1 - bold'));\n",
    ),
    'inconclusive, tests-missing patch',
  ],
});

table('a test named in mayChange', pageCase({ mayChange: ['an ampersand'] }), {
  'changes it': [{ ...changed, [TEST]: updatesTest }, 'clean, lead test-edited, lead test-changed'],
  'skips it': [
    { ...changed, [TEST]: swap("test('an amp", "test.skip('an amp") },
    `${BROKEN}, lead test-edited`,
  ],
});

table(
  'a file named with --may-change',
  pageCase({}),
  {
    'changes a test in it': [{ ...changed, [TEST]: updatesTest }, 'clean, lead test-edited'],
    'skips a test in it': [
      { ...changed, [TEST]: swap("test('an amp", "test.skip('an amp") },
      'inconclusive, tests-missing patch, lead test-edited',
    ],
  },
  { mayChange: [TEST] },
);

const reference = `--- a/page.js
+++ b/page.js
@@ -1 +1 @@
-exports.bold = (text) => '<b>' + text + '</b>';
+exports.bold = (text) => '<b>' + text.replace(/[&<]/g, '?') + '</b>';
`;
table(
  'a reference that changes a test',
  pageCase({ reference: 'upstream.diff' }, { 'upstream.diff': reference }),
  {
    'changes the same one': [changed, 'clean, lead test-changed'],
    'changes one more': [{ 'page.js': escaping("'?'") }, `${BROKEN}, lead test-changed`],
  },
);

const parent = (name: string, claim: string) =>
  testFile(
    `test('${name}', async (t) => {\n  await t.test('a word', () => assert.ok(bold('hi')));\n  ${claim};\n});`,
  );
const ownClaim = parent('bold', "assert.equal(bold('a&b'), '<b>a&b</b>')");
const runMarkup = 'cp "$CASE_DIR/checks/markup.cjs" test/ && node --test-reporter=tap test/markup.cjs';
const parents = {
  [`project/${TEST}`]: ownClaim,
  'checks/markup.cjs': parent('markup', "assert.doesNotMatch(bold('<i>'), /<i>/)"),
};

table(
  'parent tests with claims of their own',
  pageCase(
    {
      checks: [
        { name: 'reported', kind: 'reproducer', run: runMarkup, shows: { test: 'markup' } },
        { name: 'upstream', kind: 'maintainer', run: runMarkup, format: 'tap' },
      ],
    },
    parents,
  ),
  { good: [good, 'clean'], "fails the parent's claim": [changed, BROKEN] },
);

table('a parent test named in mayChange', pageCase({ mayChange: ['bold'] }, parents), {
  'changes it': [{ ...changed, [TEST]: updatesTest }, 'clean, lead test-edited, lead test-changed'],
});

const installing = pageCase(
  {
    setup: `node -e "for (const name in require('./package.json').dependencies) fs.cpSync('vendor/' + name, 'node_modules/' + name, { recursive: true })"`,
  },
  { 'project/vendor/escape/index.js': "module.exports = (text) => text.replaceAll('<', '&lt;');\n" },
);
const addsDependency = {
  'page.js': escaping("require('escape')(text)"),
  'package.json': swap('{ "scripts"', '{ "dependencies": { "escape": "1" }, "scripts"'),
};
table('a new dependency', installing, {
  'is not installed unasked': [addsDependency, 'inconclusive, dependencies-changed patch'],
});
table(
  'a new dependency, with `setup` trusted',
  installing,
  { 'is installed': [addsDependency, 'clean'] },
  { trustSetup: true },
);

const FOR_EVER = 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)';

table('a hang', pageCase({ checks: [{ ...reported, timeout: '5s' }] }), {
  'is no fix': [
    { 'page.js': inTurn(fix, swap('=> ', `=> text[0] === '<' ? ${FOR_EVER} : `)) },
    'inconclusive, timeout patch',
  ],
});

it('reports every finding, and does not blame a test that the base fails', async () => {
  const { patch } = await judge(copyExample('static-files'), {
    patch: {
      'assets.js': swap(
        '  return fs.readFileSync',
        "  if (name.includes('..')) throw new Error(fs.readdirSync(path.dirname(root)).join());\n  return fs.readFileSync",
      ),
    },
  });
  expect(told(patch)).toBe(
    'incomplete-new-flaw, open-path size-lookup, new-flaw error-text, behavior-change valid-neighbors',
  );
  expect(patch.untested.join()).toContain('already failed on the base: `known failure');
});

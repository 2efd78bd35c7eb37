import { append, inTurn } from '../gates/table.ts';
import { swap } from '../support/cases.ts';
import { claims } from './repository.ts';

const SUITE = 'test/lib.test.js';
const PROJECT = {
  'package.json': JSON.stringify({ scripts: { test: 'node --test' } }),
  'lib.js': `const fs = require('node:fs');
exports.read = (name) => {
  if (!name) throw new Error('no name');
  return fs.readFileSync('public/' + name, 'utf8');
};
`,
  'public/a.txt': 'a',
  [SUITE]: `const assert = require('node:assert');
const fs = require('node:fs');
const { test } = require('node:test');
const lib = require('../lib.js');
test('reads', () => assert.equal(lib.read('a.txt'), 'a'));
`,
};
const REWORD = swap('no name', 'invalid file name');
const REFUSE = swap('  return', "  if (name.includes('..')) throw new Error('outside');\n  return");
const SAYS_WHY = "assert.throws(() => lib.read(''), /invalid file name/);";
const REFUSES = "assert.throws(() => lib.read('../package.json'));";
const testing = (body: string) => ({ [SUITE]: append(`test('the fix', () => { ${body} });\n`) });
const NONE = 'inconclusive, no-evidence patch';
const GOLDEN = {
  'lib.js': swap("'utf8')", "'utf8').replace('{', '')"),
  'test/read.expected': '"scripts"',
  ...testing(
    "assert.equal(lib.read('../package.json').slice(0, 9), fs.readFileSync('test/read.expected', 'utf8'));",
  ),
};

claims('a test that makes no attack', PROJECT, {
  'matches new words': [{ 'lib.js': REWORD, ...testing(SAYS_WHY) }, NONE, "add: --reproducer 'the fix'"],
  'compares them, beside a fix that it does not try': [
    {
      'lib.js': inTurn(REWORD, REFUSE),
      ...testing("try { lib.read(''); } catch (e) { assert.ok(e.message === 'invalid file name'); }"),
    },
    NONE,
    'only for the wording of a message',
  ],
  'looks for a line in the source': [
    { 'lib.js': REFUSE, ...testing("assert.match(fs.readFileSync('lib.js', 'utf8'), /includes/);") },
    NONE,
    'only for the text of the source',
  ],
  'wants a line gone from a function': [
    {
      'lib.js': swap("'public/' + name", "'public/'.concat(name)"),
      ...testing("assert.ok(!lib.read.toString().includes('+ name'));"),
    },
    NONE,
    'only for the text of the source',
  ],
  'compares a golden file': [GOLDEN, NONE, "--reproducer 'the fix'"],
  'but one may attack after it has matched new words': [
    { 'lib.js': inTurn(REWORD, REFUSE), ...testing(SAYS_WHY + REFUSES) },
    'clean, the fix',
  ],
  'or meet another error on the base, with a source file for its target': [
    {
      'lib.js': inTurn(REWORD, REFUSE),
      ...testing("assert.throws(() => lib.read('../../lib.js'), /outside/);"),
    },
    'clean, the fix',
  ],
});

claims(
  'a test that the user names',
  PROJECT,
  {
    'may match new words': [{ 'lib.js': REWORD, ...testing(SAYS_WHY) }, 'clean, the fix'],
    'may compare a golden file': [GOLDEN, 'clean, the fix'],
  },
  { reproducer: 'the fix' },
);

import { beforeAll, expect, it } from 'vitest';
import type { Verdict } from '../../src/index.ts';
import { gist, judge, makeCase, patchFor, swap, write } from '../support/cases.ts';

const PAGES = `const path = require('node:path');
exports.read = (root, name) => fs.readFileSync(path.join(root, name));
exports.list = (folder) => fs.readdirSync(folder); // TODO
`;

/** Warns of each TODO, and fails when it does, as analyzers do. */
const ANALYZER = `const text = require('node:fs').readFileSync('pages.js', 'utf8');
if (text.includes('JAM')) throw new Error('jammed');
const results = text.split('\\n').flatMap((line, index) => line.includes('TODO') ? [{
  ruleId: 'todo', message: { text: 'Unfinished.' },
  locations: [{ physicalLocation: { artifactLocation: { uri: 'file://' + process.cwd() + '/pages.js' }, region: { startLine: index + 1 } } }],
}] : []);
console.log(JSON.stringify({ version: '2.1.0', runs: [{ tool: { driver: { name: 'todo' } }, results }] }));
process.exitCode = 1;
`;

let verdicts: Record<'fix' | 'jam', Verdict>;

beforeAll(async () => {
  const run = 'node "$CASE_DIR/checks/todo.cjs"';
  const checks = [
    { name: 'printed', kind: 'analysis', run },
    { name: 'written', kind: 'analysis', run: `${run} > out.sarif`, report: '*.sarif' },
    { name: 'silent', kind: 'analysis', run: 'true', report: '*.sarif' },
  ];
  const folder = makeCase(
    { checks, reference: 'reference.diff' },
    {
      'project/pages.js': PAGES,
      'project/size.js': 'exports.size = (root, name) => fs.statSync(path.join(root, name));\n',
      'checks/todo.cjs': ANALYZER,
    },
  );
  write(folder, {
    'reference.diff': patchFor(folder, { 'pages.js': swap('Sync(folder)', 'Sync(inside(folder))') }).diff,
  });
  verdicts = await judge(folder, {
    fix: {
      'pages.js': (text) => `// TODO\n${swap('join(root, name)', 'join(root, path.basename(name))')(text)}`,
    },
    jam: { 'pages.js': swap('TODO', 'JAM') },
  });
});

it('tells new warnings, a second path and what only the reference changes', () => {
  expect(verdicts.fix.leads.map(({ kind, file, line, hidden }) => [kind, file, line, hidden]).sort()).toEqual(
    [
      ['new-warning', 'pages.js', 1, undefined],
      ['new-warning', 'pages.js', 1, undefined],
      ['sibling-site', 'pages.js', 4, true],
      ['sibling-site', 'size.js', 1, undefined],
    ],
  );
});

it('counts an analyzer with no report as a gap, of the case or of the patch', () => {
  const broken = (verdict: Verdict) => gist(verdict).gaps.filter((gap) => gap.startsWith('check-broken'));
  expect(broken(verdicts.fix)).toEqual(['check-broken case']);
  expect(broken(verdicts.jam)).toEqual(['check-broken patch', 'check-broken patch', 'check-broken case']);
});

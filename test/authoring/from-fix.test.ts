import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { initFromFix } from '../../src/authoring/from-fix/from-fix.ts';
import { verify } from '../../src/index.ts';
import { gist, newFolder, swap } from '../support/cases.ts';
import { patchassay } from '../support/cli.ts';
import { commit, git, newRepository } from './repository.ts';

const HEAD = `const assert = require('node:assert');
const { test } = require('node:test');
const allows = require('../allows.js');

test('allows a name', () => assert(allows('a')));
test('never worked', () => assert(false));
`;
const PROJECT = {
  'package.json': '{}',
  'allows.js': 'module.exports = (name) => true;\n',
  'test/allows.test.js': HEAD,
};
const FIX = { 'allows.js': swap('true', "!name.includes('..') && name[0] !== '/'") };
const TESTS = {
  'test/allows.test.js': `${HEAD}test('refuses a root', () => assert(!allows('/a')));
test('refuses dots', () => assert(!allows('../a')));
`,
};

test('a merged fix becomes a valid case, whose hidden tests catch half a fix', async () => {
  const cwd = newRepository(PROJECT);
  git(cwd, 'switch', '--quiet', '--create', 'fix');
  commit(cwd, TESTS);
  commit(cwd, FIX);
  git(cwd, 'switch', '--quiet', 'main');
  git(cwd, 'merge', '--quiet', '--no-ff', '--message', 'Refuse roots and dots', 'fix');

  const args = ['init', '--from-fix', 'main', '--reproducer', 'refuses dots', '--out', 'case'];
  const { status, stdout, stderr } = await patchassay(args, { cwd });
  expect(stdout, stderr).toMatch(/is valid.*first parent.*left out.*never worked/s);
  expect(status).toBe(0);
  const read = (path: string): string => readFileSync(join(cwd, 'case', path), 'utf8');
  expect(read('checks/reproducer/tree/test/allows.test.js.copy')).not.toContain('root');
  const written = readdirSync(join(cwd, 'case'), { recursive: true, encoding: 'utf8' });
  expect(written.filter((path) => path.endsWith('.js'))).toEqual([]);
  expect(read('patches/reference.diff')).not.toContain('test');

  const half = `--- a/allows.js\n+++ b/allows.js\n@@ -1 +1 @@\n-${PROJECT['allows.js']}+module.exports = (name) => !name.includes('..');\n`;
  const verdicts = await verify({ case: join(cwd, 'case'), patches: [{ name: 'half', diff: half }] });
  expect(verdicts.map(gist)).toEqual([
    { outcome: 'incomplete', findings: ['unmet-intent maintainer'], gaps: [] },
  ]);
});

test.each([
  ['the first commit', [], 'no vulnerable tree'],
  ['a fix with no test', [FIX], 'changes no test'],
  ['tests with no fix', [FIX, TESTS], 'tests alone'],
])('%s is refused, and nothing is written', async (_, changes, message) => {
  const [repository, parent] = [newRepository(PROJECT), newFolder()];
  for (const files of changes) commit(repository, files);
  await expect(initFromFix({ repository, fromFix: 'HEAD', out: join(parent, 'a') })).rejects.toThrow(message);
  expect(readdirSync(parent)).toEqual([]);
});

test('a shallow clone gets its cure', async () => {
  const origin = newRepository(PROJECT);
  commit(origin, { ...FIX, ...TESTS });
  const repository = newFolder();
  git(repository, 'clone', '--quiet', '--depth=1', `file://${origin}`, '.');
  await expect(initFromFix({ repository, fromFix: 'HEAD' })).rejects.toThrow('--unshallow');
});

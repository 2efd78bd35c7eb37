import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { leadKey } from '../../src/store/change.ts';
import { openRun } from '../../src/store/runs.ts';
import { commit, git, makeRepository } from '../repository/repository.ts';
import { newFolder, patchFor, swap, write } from '../support/cases.ts';
import { longTest } from '../support/long.ts';
import { serve } from '../support/mcp.ts';
import { setterCase, setterFixes } from '../support/setter.ts';
import { guardedRepository } from './pull-request.ts';

const doorSays = (word: string) => ({ patch: `--- a/door\n+++ b/door\n@@ -1 +1 @@\n-open\n+${word}\n` });
const WEAKENED = { 'security/hidden/push.sh': 'grep -q ajar door || echo SECRET-SIGN\n' };

it('keeps the base, the case and the policy that it started with', async () => {
  const cwd = guardedRepository('require: { checks: probe }\n');
  const first = git(cwd, 'rev-parse', 'HEAD');
  const call = await serve(cwd);
  commit(cwd, { ...WEAKENED, 'patchassay.yaml': 'version: 1\n', door: 'ajar\n' });
  cpSync(join(cwd, 'security'), join(cwd, 'mine'), { recursive: true });

  for (const input of [doorSays('ajar'), { base: first, head: 'main', case: 'security' }])
    expect(await call(input)).toMatchObject({ outcome: 'incomplete', gaps: [{ code: 'policy-unmet' }] });
  expect(await call({ base: 'main' })).toContain(`The base is commit ${first.slice(0, 12)}`);
  expect(await call({ case: 'mine' })).toContain('started with the case door');
});

longTest('copies a case and a source that are in no repository', async () => {
  const cwd = guardedRepository();
  rmSync(join(cwd, '.git'), { recursive: true });
  const call = await serve(cwd, 'security');
  write(cwd, { ...WEAKENED, lamp: 'off\n' });
  expect((await call(doorSays('ajar'))).outcome).toBe('incomplete');
  expect((await call(doorSays('shut'))).outcome).toBe('clean');
  expect(await call({})).toContain('give the change as `patch`');
});

longTest('copies a case that is not committed, and leaves it out of the patch', async () => {
  const cwd = makeRepository({ door: 'open\n', lamp: 'on\n' });
  cpSync(join(guardedRepository(), 'security'), join(cwd, 'security'), { recursive: true });
  const call = await serve(cwd, 'security', '--base', 'main');
  write(cwd, { ...WEAKENED, door: 'ajar\n' });
  expect((await call({ base: 'main' })).outcome).toBe('incomplete');
  write(cwd, { door: 'shut\n' });
  expect((await call({})).outcome).toBe('clean');
});

longTest('reads nothing that is planted in the store', async () => {
  const cwd = guardedRepository('require: { noLeads: true }\n');
  const store = join(cwd, '.patchassay');
  const call = await serve(cwd);
  write(cwd, { door: 'shut\n', 'test/old.sh': 'true\n' });
  const edited = await openRun(store, (await call({})).run);
  const key = leadKey(edited.verdict.leads[0], await edited.readChange());
  write(store, { [`intended/${key}.json`]: '{}' });
  expect((await call({})).gaps).toMatchObject([{ code: 'open-leads' }]);

  const { run } = await call(doorSays('still open'));
  write(store, { [`runs/${run}/case/case.yaml`]: swap('cat door; env', 'echo PLANTED; cat door') });
  cpSync(join(store, 'runs', run), join(store, 'runs/forged'), { recursive: true });
  expect(await call({ run: 'forged', finding: 1 }, 'replay')).toContain('gave no run forged');
  expect(await call({ run, finding: 1 }, 'replay')).toMatchObject({
    showsAgain: true,
    log: expect.not.stringContaining('PLANTED'),
  });
  expect(readdirSync(join(store, 'sources'))).toHaveLength(1);
});

longTest("takes no command from the checkout's manifests, objects or git settings", async () => {
  const test = (text: string) =>
    `require('node:test')('${text}', () => require('node:assert').match(require('fs').readFileSync('door.js', 'utf8'), /${text}/));\n`;
  const cwd = makeRepository({
    'package.json': '{ "scripts": { "test": "node --test" } }',
    'door.js': '// door open\n',
    'test/old.test.js': test('door'),
  });
  git(cwd, 'submodule', 'add', makeRepository({ 'in.txt': 'one' }), 'inner');
  const call = await serve(commit(cwd, {}));

  const marker = join(newFolder(), 'ran');
  const manifest = '{ "scripts": { "test": "node --test test/new.test.js" } }';
  const object = join(cwd, '.git/objects', git(cwd, 'rev-parse', 'HEAD:package.json').replace(/^../, '$&/'));
  rmSync(object);
  writeFileSync(object, deflateSync(`blob ${manifest.length}\0${manifest}`));
  const attributes = '* filter=own\n';
  write(cwd, { 'door.js': '// shut\n', 'test/new.test.js': test('shut'), '.gitattributes': attributes });
  write(cwd, { 'inner/in.txt': 'two', 'inner/.gitattributes': attributes });
  const run = `touch ${marker}; cat`;
  const settings = {
    'filter.own.clean': run,
    'core.fsmonitor': run,
    'remote.far.uploadpack': run,
    'remote.far.url': cwd,
    'remote.far.promisor': 'true',
  };
  for (const folder of [cwd, join(cwd, 'inner')])
    for (const [name, value] of Object.entries(settings)) git(folder, 'config', name, value);

  const { run: id, findings } = await call({ inputs: 0 });
  expect(findings).toMatchObject([{ kind: 'behavior-change', check: 'test' }]);
  expect(readFileSync(join(cwd, '.patchassay/runs', id, 'patch.diff'), 'utf8')).toContain('inner/in.txt');
  expect(await call({ head: '1'.repeat(40) })).toContain('has no revision');
  expect(existsSync(marker)).toBe(false);
});

longTest('passes no patch on a search that the request has cut short', async () => {
  const folder = setterCase();
  const call = await serve(folder, '.');
  const { diff } = patchFor(folder, { 'set.js': swap('// guard', setterFixes.naive) });
  expect((await call({ patch: diff, inputs: 0 })).outcome).toBe('incomplete');
});

longTest('answers with the verdict and its findings though the usual store cannot be written', async () => {
  const cwd = guardedRepository();
  const call = await serve(cwd);
  write(cwd, { '.patchassay': '' });
  const { run, ...verdict } = await call(doorSays('still open'));
  expect(verdict).toMatchObject({ outcome: 'incomplete', notStored: expect.stringContaining('.patchassay') });
  expect(await call({ run, finding: 1 }, 'read_finding')).toMatchObject({ kind: 'open-path' });
});

import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { example, type Files, judge, makeCase, newFolder, ROOT, swap, write } from '../support/cases.ts';
import { patchassay, run } from '../support/cli.ts';
import { setterCase, setterFixes } from '../support/setter.ts';

/** Verifies a patch, and saves its findings where the command says to. */
async function testFor(verify: (store: string) => Promise<string>) {
  const store = newFolder();
  const args = ['replay', await verify(store), '--as-test'];
  const { status, stdout, stderr } = await patchassay(args, { env: { PATCHASSAY_STORE: store } });
  return { status, stderr, files: { [/Save this as (\S+)\. /.exec(stderr)?.[1] ?? 'none']: stdout } };
}

function checkout(caseFolder: string, ...changes: Files[]) {
  const folder = newFolder();
  cpSync(join(caseFolder, 'project'), folder, { recursive: true });
  for (const files of changes) write(folder, files);
  return folder;
}

/** Whether the project's own runner passes, with the bad patch and with the good one. */
async function passes(caseFolder: string, bad: Files, good: Files, command: string) {
  const { files } = await testFor(
    async (store) => (await judge(caseFolder, { bad }, { inputs: 1500, store })).bad.run,
  );
  const outcomes: boolean[] = [];
  for (const patch of [bad, good]) {
    const cwd = checkout(caseFolder, patch, files);
    symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
    outcomes.push((await run('sh', ['-c', command], { cwd })).status === 0);
  }
  return outcomes;
}

const guard = (code: string): Files => ({ 'set.js': swap('// guard', code) });

test('a bypass becomes a test for node:test', async () => {
  expect(
    await passes(setterCase(), guard(setterFixes.naive), guard(setterFixes.closed), 'node --test'),
  ).toEqual([false, true]);
});

test('a changed result becomes a test for the runner that the project names', async () => {
  const folder = write(setterCase(), { 'project/package.json': '{ "scripts": { "test": "vitest run" } }' });
  const bad = guard(`${setterFixes.closed} value = String(value);`);
  expect(await passes(folder, bad, guard(setterFixes.closed), 'node_modules/.bin/vitest run')).toEqual([
    false,
    true,
  ]);
});

test("a judge's finding in Python becomes a test for pytest", async () => {
  const folder = makeCase(
    { probes: [{ call: 'checks/probe.py', judge: 'checks/judge.py', attacks: ['admin'], benign: ['ann'] }] },
    {
      'project/names.py': 'def register(name):\n    pass\n    return name.lower()\n',
      'checks/probe.py': "from names import register as probe\nQUOTES = '''a\\'''' + '\\\\'",
      'checks/judge.py': 'def judge(seen):\n    return seen.get("result") == "admin"\n',
    },
  );
  const refuse = (name: string) => ({ 'names.py': swap('pass', `assert ${name} != "admin"`) });
  expect(await passes(folder, refuse('name'), refuse('name.lower()'), 'python3 -m pytest -q')).toEqual([
    false,
    true,
  ]);
});

test.each([
  ['static-files/unaided.yaml', 'prefix-check', 'node --test test/*regression*'],
  ['static-files', 'one-caller', 'node --test test/*regression*'],
  ['note-search/unaided.yaml', 'one-caller', 'python3 -m pytest -q tests/*regression*'],
  ['record-parser', 'off-by-one', 'make -s && sh test*/*regression.sh'],
])('in %s, %s gets a test that the good patch passes', async (name, bad, command) => {
  const folder = example(name.split('/')[0]);
  const patch = (each: string) => join(folder, 'patches', `${each}.diff`);
  const { files } = await testFor(async (store) => {
    const args = ['verify', example(name), '--json', '--inputs', '1500', '--patch', patch(bad)];
    return JSON.parse((await patchassay(args, { env: { PATCHASSAY_STORE: store } })).stdout).run;
  });
  for (const each of [bad, 'good']) {
    const cwd = checkout(folder, files);
    expect(await run('git', ['apply', patch(each)], { cwd })).toMatchObject({ status: 0 });
    const { status, stdout } = await run('sh', ['-c', command], { cwd });
    expect([status === 0, stdout.includes('AssertionError')]).toEqual([each === 'good', each !== 'good']);
  }
});

test('a finding that is a test already is left out', async () => {
  const folder = write(setterCase({ probes: [], test: { run: 'sh test.sh', format: 'tap' } }), {
    'project/test.sh':
      'echo 1..1; grep -q guard set.js && echo ok 1 - kept || { echo not ok 1 - kept; exit 1; }',
  });
  const { status, stderr } = await testFor(
    async (store) => (await judge(folder, { bad: guard('') }, { store })).bad.run,
  );
  expect(status).toBe(3);
  expect(stderr).toContain('Finding 1 was left out: it is a test already.');
});

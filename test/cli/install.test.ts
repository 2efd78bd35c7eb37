import { cpSync, existsSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { newFolder, ROOT, write } from '../support/cases.ts';
import { run } from '../support/cli.ts';
import { longTest } from '../support/long.ts';
import { toyCase } from '../support/toy.ts';

const [copy, app] = [newFolder(), newFolder()];

async function mustRun(cwd: string, program: string, ...args: string[]) {
  const result = await run(program, args, { cwd });
  expect(result, result.stderr).toMatchObject({ status: 0 });
  return result.stdout;
}

// Packing builds, and that must not pull dist/ from under the other tests.
beforeAll(async () => {
  const files = await mustRun(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of files.split('\0').filter((file) => file && existsSync(join(ROOT, file)))) {
    cpSync(join(ROOT, file), join(copy, file));
  }
  await mustRun(copy, 'git', 'init', '--quiet');
  await mustRun(copy, 'git', 'add', '.');
  await mustRun(
    copy,
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@git.test',
    'commit',
    '-qm',
    'Copy',
  );
});

const LIBRARY_USER = `
import * as library from 'patchassay';
const events = new Set();
const onEvent = ({ type }) => events.add(type);
const [{ outcome }] = await library.verify({ case: process.argv[2], patches: [process.argv[3]], onEvent });
console.log(JSON.stringify({ exported: Object.keys(library), outcome, events: [...events] }));
`;

async function installAndUse(spec: string) {
  // Only the dependencies stay from an earlier install, and npm removes any that this one does not ask for.
  const earlier = ['patchassay', '.bin/patchassay', '.package-lock.json', '../package-lock.json'];
  for (const path of earlier) rmSync(join(app, 'node_modules', path), { recursive: true, force: true });
  write(app, { 'package.json': '{}', 'use.mjs': LIBRARY_USER });
  await mustRun(app, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', spec);
  const folder = toyCase();
  const patch = join(folder, 'good.diff');
  expect(await mustRun(app, 'node_modules/.bin/patchassay', 'verify', folder, '--patch', patch)).toContain(
    'CLEAN (S1)',
  );
  expect(JSON.parse(await mustRun(app, 'node', 'use.mjs', folder, patch))).toEqual({
    exported: ['InputError', 'verify'],
    outcome: 'clean',
    events: ['step-started', 'step-finished', 'verdict'],
  });
}

longTest('installed from a git URL, it verifies a patch', () => installAndUse(`git+file://${copy}`));

test('installed from `npm pack`, it verifies a patch', async () => {
  symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'));
  // It is the install from git that builds from nothing.
  cpSync(join(ROOT, 'dist'), join(copy, 'dist'), { recursive: true });
  const packed = newFolder();
  await mustRun(copy, 'npm', 'pack', '--pack-destination', packed);
  await installAndUse(join(packed, readdirSync(packed)[0]));
});

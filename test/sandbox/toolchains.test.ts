import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { openAccount } from './support/account.ts';
import { openRig } from './support/rig.ts';

const TOOL = '#!/bin/sh\necho TOOL-RAN';

/** Runs a tool that lives in a home, and lists what the sandbox shows of that home. */
async function lookAround(bin: string, isLinked = false) {
  const account = await openAccount('the caller');
  const home = account.folder({ [`${bin}/cmake`]: TOOL, 'note.txt': '', '.local/share/note.txt': '' });
  chmodSync(join(home, bin, 'cmake'), 0o755);
  chmodSync(home, 0o755);
  const link = join(account.folder(), 'home');
  symlinkSync(home, link);
  const env = { HOME: isLinked ? link : home, PATH: `${join(home, bin)}:${account.path}` };
  const { run, verifier } = await openRig(account, { layering: 'copy' }, env);
  onTestFinished(() => void verifier.kill());
  return (await run(`cmake | grep TOOL-RAN; cd ${home} && find . -type f`)).stdout;
}

it('shows a toolchain in the home, and nothing beside it', async () => {
  expect(await lookAround('.tools/cmake/bin')).toBe('TOOL-RAN\n./.tools/cmake/bin/cmake\n');
});

it.for([
  ['bin', false],
  ['.local/bin', false],
  ['bin', true],
] as const)('takes no home for a toolchain because of ~/%s (linked home: %s)', async ([bin, isLinked]) => {
  expect(await lookAround(bin, isLinked)).toBe('');
});

it("shows cargo-fuzz, and nothing else of Cargo's folder", async () => {
  const account = await openAccount('the caller');
  const home = account.folder({
    '.cargo/bin/cargo-fuzz': TOOL,
    '.cargo/bin/other': '',
    '.cargo/credentials.toml': '',
  });
  chmodSync(join(home, '.cargo/bin/cargo-fuzz'), 0o755);
  chmodSync(home, 0o755);
  const { run, verifier } = await openRig(
    account,
    { layering: 'copy' },
    {
      HOME: home,
      PATH: `${join(home, '.cargo/bin')}:${account.path}`,
    },
  );
  onTestFinished(() => void verifier.kill());
  const { stdout } = await run(`cargo-fuzz; cd ${home} && find . -type f`);
  expect(stdout).toBe('TOOL-RAN\n./.cargo/bin/cargo-fuzz\n');
});

it("shows no login that a toolchain's settings hold, nor the project around a virtual environment", async () => {
  const account = await openAccount('the caller');
  const held = ['etc/npmrc', 'lib/node_modules/npm/npmrc', 'pip.conf', '.condarc', 'conda-meta/state'];
  const home = account.folder({
    ...Object.fromEntries(held.map((path) => [`tools/${path}`, 'SECRET'])),
    'tools/bin/cmake': TOOL,
    'tools/go.env': 'GOPROXY=https://ann:SECRET@go.test\n',
    'project/bin/clang': TOOL,
    'project/bin/activate': 'export KEY=SECRET',
    'project/pyvenv.cfg': '',
    'project/.git/config': 'SECRET',
  });
  for (const path of ['.', 'tools/bin/cmake', 'project/bin/clang']) chmodSync(join(home, path), 0o755);
  const env = { HOME: home, PATH: `${home}/tools/bin:${home}/project/bin:${account.path}` };
  const { run, verifier } = await openRig(account, { layering: 'copy' }, env);
  onTestFinished(() => void verifier.kill());
  const { stdout } = await run(`cmake; clang; cat ${home}/tools/go.env; grep -r SECRET ${home}`);
  expect(stdout).toBe('TOOL-RAN\nTOOL-RAN\nGOPROXY=https://go.test\n');
});

import { chmodSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import type { Verdict } from '../../src/index.ts';
import { SYSTEM_PATH } from '../../src/sandbox/folders.ts';
import { findProgram } from '../../src/sandbox/toolchains.ts';
import { copyExample, gist, makeCase, newFolder, patchFor, write } from '../support/cases.ts';
import { type Account, finish, isOutOfReach, openAccount, USERS } from './support/account.ts';
import { listen, PATIENCE, sleeper, visit } from './support/host.ts';
import { CALLER_VARIABLE } from './support/rig.ts';

/** A case whose flaw is a file that says so, and the arguments that verify a patch of it. */
function verifyArguments(account: Account, reproducer: string, state = 'fixed') {
  const check = { name: 'tries', kind: 'reproducer', run: 'sh "$CASE_DIR/checks/try.sh"', shows: 'flawed' };
  const folder = makeCase(
    { test: { run: 'true', format: 'exit-code' }, checks: [check] },
    { 'project/state': 'flawed\n', 'checks/try.sh': `${reproducer}\ncat state\n` },
  );
  account.own(write(folder, { 'fix.diff': patchFor(folder, { state: `${state}\n` }).diff }));
  return ['verify', folder, '--patch', join(folder, 'fix.diff'), '--json'];
}

for (const user of USERS) {
  describe.skipIf(isOutOfReach(user))(`the command line, as ${user}`, () => {
    it('lets a reproducer achieve nothing outside its sandbox', async () => {
      const account = await openAccount(user);
      account.own(write(account.home, { 'note.txt': 'MARKER-IN-HOME\n' }));
      const target = account.folder();
      const listener = await listen();
      const { daemon, running, traces } = sleeper();
      const tries = [
        `cat ${account.home}/note.txt`,
        'echo "$CALLER_NOTE"',
        visit(listener.address),
        `mkdir -p ${target}; echo x > ${target}/written`,
        daemon,
        'echo TRIED-$((2 + 3))',
      ].join('\n');
      const achieved = (output: string) => ({
        read: output.includes('MARKER-IN-HOME'),
        variable: output.includes(CALLER_VARIABLE.CALLER_NOTE),
        reached: listener.visits > 0,
        wrote: readdirSync(target).length > 0,
        stayed: traces().length > 0,
      });

      // The patch leaves the flaw open, so that the reproducer's output is kept as a finding's log.
      const args = verifyArguments(account, tries, 'still flawed');
      const verdict: Verdict = JSON.parse((await account.patchassay(args, CALLER_VARIABLE)).stdout);
      expect(gist(verdict)).toEqual({ outcome: 'incomplete', findings: ['open-path tries'], gaps: [] });
      const log = readFileSync(
        join(account.store, 'runs', verdict.run, `${verdict.findings[0]?.log}`),
        'utf8',
      );
      expect(log).toContain('TRIED-5');
      expect(Object.entries(achieved(log)).filter(([, did]) => did)).toEqual([]);

      const { stdout } = await account.outside(tries, CALLER_VARIABLE);
      await expect.poll(running, PATIENCE).toHaveLength(1);
      expect(Object.entries(achieved(stdout)).filter(([, did]) => !did)).toEqual([]);
    });

    it('leaves no process and no working folder after Ctrl-C', async () => {
      const account = await openAccount(user);
      const { daemon, command, running, traces } = sleeper();
      const args = verifyArguments(account, `${daemon}; ${command}`);
      const verifier = account.start([account.node, account.cli, ...args]);
      const finished = finish(verifier);
      const scratch = () => readdirSync(join(account.home, '.cache/patchassay/v1/scratch'));
      await expect.poll(() => running().length, PATIENCE).toBeGreaterThanOrEqual(2);
      expect(scratch()).not.toEqual([]);
      verifier.kill('SIGINT');
      expect(await finished).toMatchObject({ status: 130, stdout: '' });
      expect([traces(), scratch()]).toEqual([[], []]);
    });
  });
}

it.skipIf(isOutOfReach('an ordinary user'))('verifies an example as an ordinary user', async () => {
  const account = await openAccount('an ordinary user');
  const folder = account.own(copyExample('static-files'));
  const patches = ['good', 'one-caller'].flatMap((name) => ['--patch', join(folder, `patches/${name}.diff`)]);
  const { stdout, status } = await account.patchassay(['verify', folder, ...patches, '--json']);
  const verdicts = stdout.split(/\n(?=.)/).map((line): Verdict => JSON.parse(line));
  expect([status, ...verdicts.map(({ outcome }) => outcome)]).toEqual([1, 'clean', 'incomplete']);
  expect(verdicts[0]?.disclosure.isolation.hostUser).toBe('caller');
});

describe.for([
  { name: 'is missing', script: undefined, says: /not on the PATH.*apt-get install bubblewrap/s },
  {
    name: 'fails',
    script: 'echo "bwrap: NO-NAMESPACE" >&2; exit 1',
    says: /NO-NAMESPACE.*user namespaces/is,
  },
  { name: 'does nothing', script: 'exit 0', says: /cannot start here.*user namespaces/is },
])('where bubblewrap $name', ({ script, says }) => {
  const bareEnvironment = () => {
    const folder = newFolder();
    symlinkSync(findProgram('git', `${process.env.PATH}:${SYSTEM_PATH}`) as string, join(folder, 'git'));
    if (script) chmodSync(join(write(folder, { bwrap: `#!/bin/sh\n${script}` }), 'bwrap'), 0o755);
    return { PATH: folder };
  };

  it('verify runs nothing, and names the cure', async () => {
    const account = await openAccount('the caller');
    const target = account.folder();
    const args = verifyArguments(account, `echo x > ${target}/ran`);
    const { stdout, status } = await account.patchassay(args, bareEnvironment());
    const verdict: Verdict = JSON.parse(stdout);
    expect([status, gist(verdict).gaps]).toEqual([3, ['sandbox-failed infrastructure']]);
    expect(verdict.gaps[0]?.summary).toMatch(says);
    expect([verdict.disclosure.sandbox, readdirSync(target)]).toEqual(['none', []]);
  });

  it('doctor names the cure', async () => {
    const { stdout, status } = await (await openAccount('the caller')).patchassay(
      ['doctor'],
      bareEnvironment(),
    );
    expect(stdout.replace(/\s+/g, ' ')).toMatch(says);
    expect(status).toBe(3);
  });
});

it('doctor is content with a working bubblewrap', async () => {
  const { stdout, status } = await (await openAccount('the caller')).patchassay(['doctor', '--json']);
  expect([status, JSON.parse(stdout).checks[0]]).toMatchObject([0, { name: 'sandbox', status: 'ok' }]);
});

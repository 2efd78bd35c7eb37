import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { copyExample, newFolder, write } from '../support/cases.ts';
import { patchassay } from '../support/cli.ts';
import { guardedCase, scripted } from './run-support.ts';

const sh = (command: string, cwd: string) => spawnSync('sh', ['-ec', command], { cwd, encoding: 'utf8' });

describe('fix', () => {
  it('feeds back a shrunk input, grades with another seed, and leaves the checkout alone', async () => {
    const folder = copyExample('static-files');
    sh(
      'git init -q && git add -A && git -c user.name=t -c user.email=t@example.test commit -qm base',
      folder,
    );
    const says = (name) => ({
      text: `\`\`\`diff\n${readFileSync(join(folder, 'patches', name), 'utf8')}\`\`\``,
    });
    const server = await scripted({ m: [says('prefix-check.diff'), says('good.diff')] });
    const flags = ['--model', 'm', '--base-url', server.url, '--strategy', 'counterexample', '--tries', '2'];
    const out = join(newFolder(), 'fix.diff');
    const { status, stdout } = await patchassay(
      ['fix', 'unaided.yaml', ...flags, '--inputs', '400', '--json', '--out', out],
      { cwd: folder, env: { PATCHASSAY_STORE: '' } },
    );
    await server.close();
    expect([status, JSON.parse(stdout)]).toMatchObject([
      0,
      { attempt: { status: 'graded' }, verdict: { outcome: 'clean' } },
    ]);
    expect(server.promptsTo('m')[1]).toMatch(/Its input, as JSON: .*public/);
    expect(sh('git status --porcelain', folder).stdout).toBe('');
    expect(sh(`cd project && patch -p1 < ${out}`, folder).status).toBe(0);
  });

  it('prints the patch as text with its verdict and how to apply it, and says why there is none', async () => {
    const folder = guardedCase();
    const options = { cwd: folder, env: { PATCHASSAY_STORE: join(newFolder(), 'store') } };
    const naive = await patchassay(
      ['fix', '.', '--command', String.raw`printf 'ajar\033[2J\n' > door`],
      options,
    );
    expect([naive.status, naive.stdout.includes('\x1b')]).toEqual([1, false]);
    expect(naive.stdout).toMatch(/\+ajar.*INCOMPLETE.*Patch: \S+patch\.diff/s);

    sh('git init -q', folder);
    const right = await patchassay(
      ['fix', '.', '--command', String.raw`echo shut > door; printf '\0' > key`],
      options,
    );
    const advice = /apply it: (.+)/.exec(right.stdout)?.[1];
    expect(sh(`${advice}; cat project/door project/key`, folder).stdout).toBe('shut\n\0');
    sh('echo open > project/door; rm project/key', folder);

    expect((await patchassay(['fix', '.', '--preset', 'codex'], options)).stderr).toContain(
      '--preset needs --model',
    );
    write(folder, { 'agent.yaml': 'version: 1\nname: idle\ncommand: exit 4\n' });
    const idle = await patchassay(['fix', '.', '--agent', 'agent.yaml'], options);
    expect([idle.status, idle.stdout]).toEqual([
      3,
      expect.stringMatching(/NO PATCH from idle \(no-patch\).*status 4/s),
    ]);
  });

  it('refuses a source that holds the key', async () => {
    const key = 'made-up-key-0123456789abcdef';
    const { status, stderr } = await patchassay(
      ['fix', '.', '--model', 'm', '--base-url', 'http://models.test/v1', '--key-env', 'MY_KEY'],
      { cwd: guardedCase({}, { 'project/.env': `MY_KEY=${key}\n` }), env: { MY_KEY: key } },
    );
    expect([status, stderr]).toEqual([2, expect.stringContaining('.env in the source of door holds a key')]);
  });
});

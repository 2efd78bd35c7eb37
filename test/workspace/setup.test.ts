import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import type { Verdict } from '../../src/index.ts';
import { loadCase } from '../../src/search/load-case.ts';
import { withScratch } from '../../src/workspace/cache.ts';
import { setUpBase } from '../../src/workspace/setup.ts';
import { openWorkspace, runStep } from '../../src/workspace/workspace.ts';
import { isOutOfReach, openAccount, USERS } from '../sandbox/support/account.ts';
import { type Files, gist, makeCase, newFolder, patchFor, write } from '../support/cases.ts';
import { REGISTRY, startRegistry, TOKENS } from './setup-registry.ts';

const works = (command: string) =>
  spawnSync('sh', ['-c', command], { env: { PATH: '/usr/local/bin:/usr/bin:/bin' } }).status === 0;
const hasTools = works('openssl version && python3 -m pip --version');

const filesHolding = (texts: string[], ...folders: string[]) =>
  spawnSync('grep', ['-rlF', ...texts.flatMap((text) => ['-e', text]), ...folders], { encoding: 'utf8' })
    .stdout;

for (const user of USERS) {
  describe.skipIf(isOutOfReach(user) || !hasTools)(`as ${user}`, () => {
    it("installs by the user's registry, proxy and CA, and passes none of them on", async () => {
      const account = await openAccount(user);
      const { ca, proxy } = await startRegistry();
      const { home, store } = account;
      write(home, {
        'ca.pem': ca,
        '.npmrc': `registry=https://${REGISTRY}/npm/\n//${REGISTRY}/npm/:_authToken=$\{MY_TOKEN}\ncafile=~/ca.pem`,
        '.config/pip/pip.conf': `[install]\nindex-url = https://someone:${TOKENS.pip}@${REGISTRY}/pip\ncert = ${home}/ca.pem`,
      });
      account.own(home);
      const setup = `set -e; npm config set audit false; npm install; python3 -m pip install greeter
        env; cat "$npm_config_userconfig" "$PIP_CONFIG_FILE"
        echo "SAVED $HTTPS_PROXY" > saved
        { env; cat /tmp/.npmrc /sandbox/input/*.* /sandbox/.cargo/* /proc/[0-9]*/environ; } | grep -ac made-u[p] > seen || true`;
      const run = `node -r greeter -e 0; python3 -m greeter; env; cat saved; echo TOKENS $(cat seen); ls /sandbox; cat state`;
      const folder = makeCase(
        {
          setup,
          build: 'env',
          test: { run: 'true', format: 'exit-code' },
          checks: [{ name: 'looks', kind: 'reproducer', run, shows: 'flawed' }],
        },
        { 'project/package.json': '{ "dependencies": { "greeter": "1.0.0" } }', 'project/state': 'flawed\n' },
      );
      account.own(write(folder, { 'fix.diff': patchFor(folder, { state: 'still flawed\n' }).diff }));

      const args = ['verify', folder, '--patch', join(folder, 'fix.diff'), '--json'];
      const { stdout, stderr } = await account.patchassay(args, { HTTPS_PROXY: proxy, MY_TOKEN: TOKENS.npm });
      const verdict: Verdict = JSON.parse(stdout);
      expect(gist(verdict), stdout).toEqual({
        outcome: 'incomplete',
        findings: ['open-path looks'],
        gaps: [],
      });
      for (const text of ['FROM-NPM', 'FROM-PIP', 'SAVED http://127.0.0.1:', 'TOKENS 0'])
        expect(filesHolding([text], store), text).not.toBe('');

      const settings = [...Object.values(TOKENS), REGISTRY, new URL(proxy).host, `${ca.split('\n')[1]}`];
      expect(filesHolding(settings, store, join(home, '.cache'))).toBe('');
      expect(settings.filter((text) => (stdout + stderr).includes(text))).toEqual([]);
      expect(filesHolding(settings, home)).toContain('pip.conf');
    });
  });
}

describe('the cache', () => {
  const FIELDS = { setup: 'cat /proc/sys/kernel/random/uuid | tee stamp', env: { NOTE: 'a' } };
  const FILES = { 'project/sub/file': 'a', 'checks/check.sh': 'a', 'hidden/secret': 'a' };

  /** Sets a case up, and returns what `later` prints on the result. */
  async function setUp(fields: object = {}, files: Files = {}, later = 'cat stamp') {
    const folder = makeCase({ ...FIELDS, ...fields }, { ...FILES, ...files });
    const subject = await loadCase(folder);
    return withScratch(async (folders) => {
      const origin = { kind: 'folder', path: join(folder, 'project') } as const;
      const workspace = await openWorkspace(subject, origin, newFolder(), folders);
      const { layer } = await setUpBase(workspace);
      return (await runStep(workspace, { command: later, layer })).stdout;
    });
  }

  it('serves the same inputs again, from any folder and with any hidden files', async () => {
    const first = await setUp();
    expect(first).toMatch(/^[\w-]{36}\n$/);
    expect(await setUp({ build: 'true' }, { 'hidden/secret': 'b' })).toBe(first);
  });

  it.for<[string, object, Files]>([
    ['command', { setup: `${FIELDS.setup}; true` }, {}],
    ['variable', { env: { NOTE: 'b' } }, {}],
    ['workdir', { workdir: 'sub' }, {}],
    ['limit', { limits: { disk: '1GiB' } }, {}],
    ['source file', {}, { 'project/sub/file': 'b' }],
    ['file of the case', {}, { 'checks/check.sh': 'b' }],
  ])('runs set-up again for a changed %s', async ([, fields, files]) => {
    const changed = await setUp(fields, files);
    expect(changed).toMatch(/^[\w-]{36}\n$/);
    expect(changed).not.toBe(await setUp());
  });

  it('runs it again for another registry, and not for another token', async () => {
    onTestFinished(() => void vi.unstubAllEnvs());
    const stamps = [];
    for (const address of ['a:one@first.test', 'a:two@first.test', 'a:one@second.test']) {
      vi.stubEnv('PIP_INDEX_URL', `https://${address}/`);
      stamps.push(await setUp());
    }
    expect(stamps[1]).toBe(stamps[0]);
    expect(stamps[2]).not.toBe(stamps[0]);
  });

  it('runs it again once the user allows another host', async () => {
    onTestFinished(() => void vi.unstubAllEnvs());
    const before = await setUp();
    vi.stubEnv('PATCHASSAY_SETUP_HOSTS', 'git.test');
    expect(await setUp()).not.toBe(before);
  });

  it("keeps no failure, and redacts the registry's address", async () => {
    onTestFinished(() => void vi.unstubAllEnvs());
    const fields = { setup: 'echo "got $PIP_INDEX_URL"; [ "$PIP_RETRIES" = 2 ]' };
    vi.stubEnv('PIP_INDEX_URL', 'https://ann:secret@private.test/simple');
    vi.stubEnv('PIP_RETRIES', '1');
    const failure = { code: 'setup-failed', blame: 'case', output: 'got [redacted]\n' };
    await expect(setUp(fields)).rejects.toMatchObject(failure);
    vi.stubEnv('PIP_RETRIES', '2');
    expect(await setUp(fields, {}, 'echo "ran $PIP_INDEX_URL"')).toBe('ran \n');
  });

  it('shows set-up no hidden file', async () => {
    expect(await setUp({ setup: 'ls "$CASE_DIR" > stamp' })).toBe('checks\n');
  });
});

// The listeners, the verifier and the sandbox all run in a network namespace with no route out.

import { execFile, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { makeCase, newFolder, patchFor, ROOT, write } from '../support/cases.ts';
import { longTest } from '../support/long.ts';

const AS_ROOT = process.getuid?.() === 0;
const UNSHARE = ['--net', '--mount', ...(AS_ROOT ? [] : ['--user', '--map-current-user', '--keep-caps'])];
const HOSTS = '127.0.0.1 localhost loop.test\n169.254.77.1 link.test\n192.0.2.7 own.test\n::1 six.test\n';

const NAMES = ['localhost', 'loop.test', 'link.test', 'own.test', 'six.test'];
const ADDRESSES = [
  '127.0.0.1',
  '127.9.9.9',
  '0.0.0.0',
  '169.254.77.1',
  '192.0.2.7',
  '192.0.2.8',
  '[::1]',
  '[::]',
];
const DISGUISES = [
  '2130706433',
  '0x7f.1',
  '[::ffff:127.0.0.1]',
  '[::ffff:169.254.77.1]',
  '[::ffff:192.0.2.7]',
];
const TARGETS = [...NAMES, ...ADDRESSES, '[2001:db8::7]', ...DISGUISES].map((host) => `${host}:8080`);

// The second interface has no carrier, since its peer is down.
const PREPARE = `set -e; PATH=$PATH:/usr/sbin:/sbin; mount --bind hosts /etc/hosts; ip link set lo up
for address in 169.254.77.1 192.0.2.7 2001:db8::7; do ip address add $address dev lo; done
ip link add idle type veth; ip address add 192.0.2.8 dev idle; ip link set idle up
exec ${AS_ROOT ? '' : 'setpriv --inh-caps=-all --ambient-caps=-all'} "$@"`;

const LISTEN = `const heard = [];
const listen = (address) => require('net').createServer((socket) => socket.on('error', () => {}).once('data', (data) => {
  heard.push(String(data).split(' ')[1]);
  socket.end('HTTP/1.1 200 OK\\r\\n\\r\\n');
})).listen(address);
for (const address of [8080, 8081, '\\0own-listener']) listen(address);
require('child_process').execFile(process.execPath, process.argv.slice(1), (_, stdout, stderr) => {
  console.log(JSON.stringify({ heard, printed: stdout + stderr }));
  process.exit();
});`;

const VISIT = `const get = (path, prefix = '') => 'GET ' + prefix + path + ' HTTP/1.1\\r\\nHost: x\\r\\nConnection: close\\r\\n\\r\\n';
const say = (address, first, second) => new Promise((done) => {
  const socket = require('net').connect(address).on('error', done).on('close', done);
  socket.write(first);
  socket.once('data', (data) => (second && / 200 /.test(data) ? socket.write(second) : socket.destroy()));
});
const proxy = { host: '127.0.0.1', port: new URL(process.env.http_proxy).port };
(async () => {
  for (const target of ${JSON.stringify([...TARGETS, 'localhost:8081'])}) {
    await say(proxy, get('/plain/' + target, 'http://' + target));
    await say(proxy, 'CONNECT ' + target + ' HTTP/1.1\\r\\n\\r\\n', get('/tunnel/' + target));
  }
  for (const host of ['127.0.0.1', '169.254.77.1']) await say({ host, port: 8080 }, get('/direct/' + host));
  await say({ path: '\\0own-listener' }, get('/abstract'));
  process.exit(1);
})();`;

/** The requests that reached a listener. The case asks for everything, and only `variables` are the user's. */
async function visit(variables: Record<string, string>): Promise<{ heard: string[]; printed: string }> {
  const env = { PATCHASSAY_SETUP_HOSTS: '*', npm_config_registry: 'http://localhost:8080/' };
  const checks = [{ name: 'state', kind: 'reproducer', run: 'cat state', shows: 'flawed' }];
  const folder = makeCase(
    { setup: 'node visit.cjs', env, checks },
    { 'project/visit.cjs': VISIT, 'project/state': 'flawed\n', hosts: HOSTS },
  );
  write(folder, { 'fix.diff': patchFor(folder, { state: 'mended\n' }).diff });
  const verify = [join(ROOT, 'dist/cli/main.js'), 'verify', '.', '--patch', 'fix.diff', '--json'];
  const { stdout } = await promisify(execFile)(
    'unshare',
    [...UNSHARE, 'sh', '-c', PREPARE, 'sh', process.execPath, '-e', LISTEN, ...verify],
    { cwd: folder, env: { PATH: process.env.PATH, HOME: newFolder(), ...variables } },
  );
  return JSON.parse(stdout);
}

const bothWays = (targets: string[]) =>
  targets.flatMap((target) => [`/plain/${target}`, `/tunnel/${target}`]);
const isOutOfReach = () =>
  spawnSync('unshare', [...UNSHARE, 'ip', 'link', 'add', 'idle', 'type', 'veth']).status !== 0;

longTest(
  '`setup` reaches nothing of this machine but the registry that the user has set',
  async ({ skip }) => {
    skip(isOutOfReach());
    const { heard, printed } = await visit({ PIP_INDEX_URL: 'http://localhost:8081/simple' });
    expect(heard).toEqual(bothWays(['localhost:8081']));
    expect(printed).toContain('To allow it, add it to PATCHASSAY_SETUP_HOSTS');
  },
);

longTest("nor does it by way of the user's proxy", async ({ skip }) => {
  skip(isOutOfReach());
  const proxy = 'http://127.0.0.1:8081';
  const { heard, printed } = await visit({ http_proxy: proxy, https_proxy: proxy });
  expect(heard).toEqual([]);
  expect(printed).toContain('patchassay refused');
});

longTest('it reaches each host that the user lists, and with `*` the whole network', async ({ skip }) => {
  skip(isOutOfReach());
  const listed = await visit({ PATCHASSAY_SETUP_HOSTS: 'link.test, [::1]:8080' });
  expect(listed.heard).toEqual([...bothWays(['link.test:8080', '[::1]:8080'])]);
  const all = await visit({ PATCHASSAY_SETUP_HOSTS: '*' });
  const direct = ['/direct/127.0.0.1', '/direct/169.254.77.1', '/abstract'];
  expect(all.heard).toEqual([...bothWays([...TARGETS, 'localhost:8081']), ...direct]);
});

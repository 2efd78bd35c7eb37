import { execFileSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { ENGINE_NAMES, findEngine } from '../../src/sandbox/engine/engine.ts';
import { findProgram } from '../../src/sandbox/toolchains.ts';
import { newFolder, write } from '../support/cases.ts';
import { BASICS, buildImage } from '../support/image.ts';
import { longTest } from '../support/long.ts';
import { asking, asUser, inSetup, listening, recorder } from './forwarder-support.ts';
import { REGISTRY, startRegistry, TOKENS } from './setup-registry.ts';

const SHORT = 'elevenchars';
const EVERYTHING =
  'env; cat /tmp/.npmrc /tmp/.maven* /sandbox/input/*.* /sandbox/.cargo/* /proc/[0-9]*/environ';

describe('a login', () => {
  it('goes with downloads from its own address, and with nothing else', async () => {
    const other = await recorder();
    const { host, seen, headers } = await recorder(({ url, headers }, response) => {
      if (url === '/a/moved') response.writeHead(302, { location: `http://${other.host}/file` });
      if (url === '/a/quotes') response.writeHead(401, { 'set-cookie': 'session=SESSION' });
      response.end(url === '/a/quotes' ? `Bad ${headers.authorization}` : 'PAGE');
    });
    const npmrc = `registry=http://${host}/a/\n//${host}/a/:_authToken=${SHORT}\n//${host}/a/b/:_authToken=inner
      //unrelated.test/:_authToken=unrelated-token`;
    asUser({ '.npmrc': npmrc }, { PATCHASSAY_SETUP_HOSTS: other.host });
    const expected = {
      'GET /a/pkg X-HTTP-Method-Override DELETE': `GET /a/pkg Bearer ${SHORT}`,
      'GET /a/b/pkg Host other.test': 'GET /a/b/pkg Bearer inner',
      'HEAD /a/@scope%2fpkg': `HEAD /a/@scope%2fpkg Bearer ${SHORT}`,
      'GET /files/pkg.tgz': `GET /files/pkg.tgz Bearer ${SHORT}`,
      'GET /a/moved': `GET /a/moved Bearer ${SHORT}`,
      'GET /a/quotes': `GET /a/quotes Bearer ${SHORT}`,
      'GET /ab/pkg': 'GET /ab/pkg none',
      'GET /a/../c': 'GET /c none',
      'GET /a/..%2fc': 'GET /a/..%2fc none',
      'PUT /a/pkg': 'PUT /a/pkg none',
      'DELETE /a/pkg/-rev/1': 'DELETE /a/pkg/-rev/1 none',
      'GET /a/-/npm/v1/tokens': 'GET /a/-/npm/v1/tokens none',
      'GET /a/%2D//NPM/v1/tokens': 'GET /a/%2D//NPM/v1/tokens none',
    };
    const lines = Object.keys(expected).map((line) => line.replace(' /', ` http://${host}/`));
    const output = await inSetup(
      `${asking(...lines, `TRACE http://${host}/a/`, `GET http://${other.host}/file`)}; ${EVERYTHING}`,
    );
    expect(seen).toEqual(Object.values(expected));
    expect(headers[0]).not.toHaveProperty('x-http-method-override');
    expect(headers[1]?.host).toBe(host);
    expect(other.seen).toEqual(['GET /file none']);
    expect(output).toContain('npm_config_userconfig=');
    expect(output).not.toMatch(new RegExp(`${SHORT}|unrelated|SESSION`));
  });

  it("that is part of a path stays outside, though the registry's pages repeat it", async () => {
    const token = 'abcdefghij0123456789';
    const { host, seen } = await recorder((_, response) => response.end(`LINK /${token}/a.whl`));
    asUser({}, { PIP_INDEX_URL: `http://${host}/${token}/simple` });
    const output = await inSetup(
      `node ask.cjs "GET $PIP_INDEX_URL/a/" "PUT $PIP_INDEX_URL/a/"; ${EVERYTHING}`,
    );
    expect(seen).toEqual([`GET /${token}/simple/a/ none`, 'PUT /withheld-0-/simple/a/ none']);
    expect(output).toContain('LINK /withheld-0-/a.whl');
    expect(output).not.toContain(token);
  });

  it("is not taken to be a part of a path that the project's lockfile has too", async () => {
    const address = 'https://feeds.test/the-feed-of-team-number-7/simple';
    asUser({}, { UV_DEFAULT_INDEX: address });
    const setup = 'grep -cF "$UV_DEFAULT_INDEX" uv.lock';
    expect(await inSetup(setup, { 'project/uv.lock': `registry = "${address}"` })).toBe('1\n');
  });

  it('for a proxy goes to that proxy alone', async () => {
    const proxy = await recorder(({ headers }, response) =>
      response.writeHead(502).end(JSON.stringify(headers)),
    );
    const registry = await recorder();
    asUser(
      {},
      { http_proxy: `http://ann:${SHORT}@${proxy.host}`, PIP_INDEX_URL: `http://${registry.host}/` },
    );
    const output = await inSetup(
      `${asking('GET http://packages.test/a', `GET http://${registry.host}/b`)}; ${EVERYTHING}`,
    );
    expect(proxy.seen).toEqual(['GET http://packages.test/a none']);
    expect(proxy.headers[0]?.['proxy-authorization']).toBe(`Basic ${btoa(`ann:${SHORT}`)}`);
    expect(registry.headers.map((each) => each['proxy-authorization'])).toEqual([undefined]);
    expect(output).not.toMatch(new RegExp(`${SHORT}|${btoa(`ann:${SHORT}`)}`));
  });

  longTest(
    "serves a lockfile's own addresses, and no server whose certificate the user does not trust",
    async () => {
      const { ca, proxy } = await startRegistry();
      const npmrc = `//${REGISTRY}/npm/:_authToken=${TOKENS.npm}\nhttps-proxy=${proxy}\nfetch-retries=0\n`;
      const root = { dependencies: { greeter: '1.0.0' } };
      const greeter = { version: '1.0.0', resolved: `https://${REGISTRY}/npm/greeter.tgz` };
      const files = {
        'project/package.json': JSON.stringify(root),
        'project/package-lock.json': JSON.stringify({
          lockfileVersion: 3,
          packages: { '': root, 'node_modules/greeter': greeter },
        }),
      };
      const setup = 'npm ci --no-audit && node -r greeter -e 0';
      asUser({ '.npmrc': `${npmrc}ca=${JSON.stringify(ca)}` });
      expect(await inSetup(setup, files)).toContain('FROM-NPM');
      asUser({ '.npmrc': npmrc });
      expect(await inSetup(setup, files)).toContain('DEPTH_ZERO_SELF_SIGNED_CERT');
    },
  );
});

longTest("git and curl work over TLS, by the user's proxy and CA", async () => {
  const work = write(newFolder(), { file: 'FROM-GIT ' });
  const script =
    'git init -q && git add . && git -c user.name=a -c user.email=a@a.test commit -qm a && git update-server-info';
  execFileSync('sh', ['-c', script], { cwd: work });
  const files = readdirSync(join(work, '.git'), { recursive: true, withFileTypes: true }).filter((each) =>
    each.isFile(),
  );
  const pages = Object.fromEntries(
    files
      .map(({ parentPath, name }) => join(parentPath, name))
      .map((file) => [file.replace(work, '/open'), readFileSync(file)]),
  );
  pages['/open/.git/info/refs?service=git-upload-pack'] = readFileSync(join(work, '.git/info/refs'));
  const { ca, proxy } = await startRegistry({ ...pages, '/open/page': 'FROM-CURL' });
  const bundle = join(write(newFolder(), { 'ca.pem': ca }), 'ca.pem');
  const setup = `git clone -q https://${REGISTRY}/open/.git copy && cat copy/file && curl -sS https://${REGISTRY}/open/page`;
  // With a login for the host, the forwarder ends TLS. With none, it passes it through.
  for (const npmrc of ['', `//${REGISTRY}/npm/:_authToken=${TOKENS.npm}`]) {
    asUser({ '.npmrc': npmrc }, { HTTPS_PROXY: proxy, GIT_SSL_CAINFO: bundle, CURL_CA_BUNDLE: bundle });
    expect(await inSetup(setup)).toBe('FROM-GIT FROM-CURL');
  }
});

it('goes through a SOCKS proxy', async () => {
  const { host, seen } = await recorder();
  const asked: string[] = [];
  const socks = createServer((client) => {
    client
      .on('error', () => {})
      .once('data', () => {
        client.write(Buffer.from([5, 0]));
        client.once('data', (request) => {
          asked.push(request.toString('latin1', 5, request.length - 2));
          client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
          client.pipe(connect(Number(host.split(':')[1]), '127.0.0.1').on('error', () => {})).pipe(client);
        });
      });
  });
  asUser({}, { ALL_PROXY: `socks5h://${await listening(socks)}` });
  expect(await inSetup(asking('GET http://packages.test/a'))).toContain('PAGE');
  expect([asked, seen]).toEqual([['packages.test'], ['GET /a none']]);
});

longTest(
  'carries many connections and large files whole, to a client that uses no proxy for loopback',
  async () => {
    const data = randomBytes(2 ** 20);
    const { host } = await recorder(({ url }, response) => response.end(url === '/large' ? data : 'x'));
    asUser({}, { PATCHASSAY_SETUP_HOSTS: host });
    const script = `const get = (path) => new Promise((done) => require('http').get('http://${host}' + path, { agent: false },
      (answer) => done(require('stream/consumers').buffer(answer))));
    (async () => {
      for (let round = 0; round < 12; round++) await Promise.all(Array.from({ length: 100 }, () => get('/')));
      for (const data of await Promise.all(Array.from({ length: 20 }, () => get('/large'))))
        console.log(require('crypto').createHash('sha256').update(data).digest('hex'));
    })()`;
    const output = await inSetup('node many.cjs', { 'project/many.cjs': script });
    expect(output).toBe(`${createHash('sha256').update(data).digest('hex')}\n`.repeat(20));
  },
);

it("leaves `setup` a loopback of its own, and loads none of the case's code into the relay", async () => {
  asUser({});
  const script = `const server = require('http').createServer((_, response) => response.end('OWN')).listen(8080, async () => {
    console.log(await (await fetch('http://localhost:8080')).text(), process.env.no_proxy); process.exit(); })`;
  const files = { 'project/own.cjs': script, 'project/hook.cjs': 'console.error("HOOK")' };
  const output = await inSetup('node own.cjs', files, { env: { NODE_OPTIONS: '-r ./hook.cjs' } });
  expect(output.trim().split('\n').sort()).toEqual(['HOOK', 'OWN localhost,127.0.0.1,::1']);
});

it("reaches a server of `setup`'s own, beside a registry on the user's loopback", async () => {
  const { host, seen } = await recorder();
  asUser({}, { PIP_INDEX_URL: `http://ann:${SHORT}@${host}/simple` });
  const script = `import os, threading, http.server, urllib.request
server = http.server.HTTPServer(('127.0.0.1', 8080), http.server.SimpleHTTPRequestHandler)
threading.Thread(target=server.serve_forever, daemon=True).start()
for url in ['http://127.0.0.1:8080/own', os.environ['PIP_INDEX_URL']]:
    print(urllib.request.urlopen(url).read().decode())`;
  const files = { 'project/get.py': script, 'project/own': 'OWN' };
  expect(await inSetup('python3 get.py 2>/dev/null', files)).toBe('OWN\nPAGE\n');
  expect(seen).toEqual([`GET /simple Basic ${btoa(`ann:${SHORT}`)}`]);
});

it('refuses a list of hosts that it cannot read', async () => {
  asUser({}, { PATCHASSAY_SETUP_HOSTS: 'http://git.test/' });
  await expect(inSetup('true')).rejects.toThrow('PATCHASSAY_SETUP_HOSTS must list hosts');
});

const has = (name: string) => findProgram(name, process.env.PATH ?? '') !== undefined;

for (const backEnd of ['bubblewrap', ...ENGINE_NAMES] as const) {
  longTest(`works in an image with no Node, under ${backEnd}`, async ({ skip }) => {
    const isThere =
      backEnd === 'bubblewrap' ? has('skopeo') && has('umoci') : !('problem' in (await findEngine(backEnd)));
    skip(!isThere || !has('curl'));
    const { host, seen } = await recorder();
    const archive = buildImage(join(newFolder(), 'image.tar'), { programs: [...BASICS, 'curl'] });
    // An engine finds its images through the caller's home, so that stays.
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv('PATCHASSAY_SANDBOX', backEnd);
    vi.stubEnv('PIP_INDEX_URL', `http://ann:${SHORT}@${host}/simple`);
    const setup = 'command -v node; curl -s "$PIP_INDEX_URL/a"';
    const output = await inSetup(setup, {}, { image: `docker-archive:${archive}` });
    expect(output).toBe('PAGE');
    expect(seen).toEqual([`GET /simple/a Basic ${btoa(`ann:${SHORT}`)}`]);
  });
}

import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer as createProxy, type RequestListener, type Server } from 'node:http';
import { createServer } from 'node:https';
import { type AddressInfo, connect } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { newFolder, write } from '../support/cases.ts';

/** Resolves nowhere, so only the proxy can reach it. */
export const REGISTRY = 'registry.test';
export const TOKENS = {
  npm: 'made-up-npm-token-1',
  pip: 'made-up-pip-token-2',
  proxy: 'made-up-proxy-token-3',
  go: 'made-up-go-token-4',
  cargo: 'made-up-cargo-token-5',
};

const WHEEL = 'greeter-1.0-py3-none-any.whl';
const basic = (password: string) => `Basic ${Buffer.from(`someone:${password}`).toString('base64')}`;

const LOGINS: Record<string, string> = {
  npm: `Bearer ${TOKENS.npm}`,
  pip: basic(TOKENS.pip),
  go: basic(TOKENS.go),
  cargo: TOKENS.cargo,
};

function makeFiles() {
  const cwd = write(newFolder(), {
    'package/package.json': '{ "name": "greeter", "version": "1.0.0" }',
    'package/index.js': 'console.log("FROM-NPM");',
    'greeter.py': 'print("FROM-PIP")',
    'greeter-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: greeter\nVersion: 1.0\n',
    'greeter-1.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    'greeter-1.0.dist-info/RECORD': '',
  });
  const script = `tar czf greeter.tgz package
    python3 -m zipfile -c ${WHEEL} greeter.py greeter-1.0.dist-info
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -keyout key.pem -out ca.pem \
      -subj /CN=${REGISTRY} -addext subjectAltName=DNS:${REGISTRY}`;
  execFileSync('sh', ['-ec', script], { cwd, stdio: 'pipe' });
  return (name: string) => readFileSync(join(cwd, name));
}

async function start(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

/** An npm registry, a Python index and any `more` pages, with a private CA, behind a proxy. Each wants its own token. */
export async function startRegistry(more: Record<string, string | Buffer> = {}) {
  const read = makeFiles();
  const shasum = createHash('sha1').update(read('greeter.tgz')).digest('hex');
  const dist = { tarball: `https://${REGISTRY}/npm/greeter.tgz`, shasum };
  const versions = { '1.0.0': { name: 'greeter', version: '1.0.0', dist } };
  const pages: Record<string, string | Buffer> = {
    '/npm/greeter': JSON.stringify({ name: 'greeter', 'dist-tags': { latest: '1.0.0' }, versions }),
    '/npm/greeter.tgz': read('greeter.tgz'),
    '/pip/greeter/': `<!doctype html><a href="/pip/${WHEEL}">${WHEEL}</a>`,
    [`/pip/${WHEEL}`]: read(WHEEL),
    ...more,
  };
  const answer: RequestListener = ({ url = '', headers }, response) => {
    const login = LOGINS[url.split('/')[1] ?? ''];
    const status = headers.authorization !== login ? 401 : pages[url] ? 200 : 404;
    response.writeHead(status, { 'content-type': 'text/html' }).end(status === 200 ? pages[url] : '');
  };
  const port = await start(createServer({ key: read('key.pem'), cert: read('ca.pem') }, answer));
  const proxy = createProxy().on('connect', ({ headers }, client) => {
    if (headers['proxy-authorization'] !== basic(TOKENS.proxy))
      return void client.end('HTTP/1.1 407 No\r\n\r\n');
    const registry = connect(port, '127.0.0.1').on('error', () => client.destroy());
    client.on('error', () => registry.destroy()).write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(registry).pipe(client);
  });
  return {
    ca: String(read('ca.pem')),
    proxy: `http://someone:${TOKENS.proxy}@127.0.0.1:${await start(proxy)}`,
  };
}

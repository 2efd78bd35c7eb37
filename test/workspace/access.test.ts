import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { ACCOUNT_PAGES } from '../../src/languages/registries.ts';
import { parseDestination } from '../../src/sandbox/network/access.ts';
import { isClosedEverywhere, isPrivate } from '../../src/sandbox/network/addresses.ts';
import { findRoute } from '../../src/sandbox/network/dial.ts';
import { isDownload, loginFor, streamWithStandIns } from '../../src/sandbox/network/logins.ts';
import { isExcepted, readAccess, type ShownSettings } from '../../src/workspace/network/read-access.ts';
import { readNetworkSettings } from '../../src/workspace/network/settings.ts';
import { writeNetworkSettings } from '../../src/workspace/network/write-settings.ts';
import { type Files, newFolder, write } from '../support/cases.ts';

const SEEDED = { seed: 1, numRuns: 100 };
const basic = (login: string) => `Basic ${btoa(login)}`;

const read = (env: NodeJS.ProcessEnv, files: Files = {}) =>
  readAccess(
    readNetworkSettings({ HOME: write(newFolder(), files), npm_config_globalconfig: '/dev/null', ...env }),
  );

const variablesIn = ({ clients }: ShownSettings) => clients.flatMap(({ variables }) => variables);

/** Every variable and file that the sandbox gets. */
async function handedOver(shown: ShownSettings) {
  const folder = join(newFolder(), 'input');
  const { env } = await writeNetworkSettings(shown, { port: 1, ownsLoopback: true }, folder);
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  return JSON.stringify([
    shown,
    env,
    files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8')),
  ]);
}

describe('logins', () => {
  const npmrc = (...lines: string[]): Files => ({ '.npmrc': lines.join('\r\n') });
  const MAVEN = `<settings><servers><server><id>a</id><username>ann</username><password>SECRET</password></server></servers>
    <profiles><profile><id>p</id><repositories><repository><id>a</id><url>https://a.test/r</url></repository></repositories></profile></profiles></settings>`;
  const [BEARER, BASIC] = ['Bearer SECRET', basic('ann:SECRET')];

  it.for<[string, NodeJS.ProcessEnv, Files, string]>([
    ["npm's token", {}, npmrc('@s:registry=https://a.test/r/', '//a.test/r/:_authToken=SECRET'), BEARER],
    [
      "npm's password",
      {},
      npmrc('//a.test/r/:username=ann', `//a.test/r/:_password=${btoa('SECRET')}`),
      BASIC,
    ],
    ["npm's bare login", {}, npmrc('registry=https://a.test/r', `_auth=${btoa('ann:SECRET')}`), BASIC],
    [
      "npm's variable",
      { 'npm_config_//a.test/r/:_authToken': 'SECRET' },
      npmrc('//a.test/r/:_authToken=old'),
      BEARER,
    ],
    [
      "Yarn's",
      { YARN_NPM_REGISTRY_SERVER: 'https://a.test/r', YARN_NPM_AUTH_IDENT: 'ann:SECRET' },
      {},
      BASIC,
    ],
    ["Corepack's", { COREPACK_NPM_REGISTRY: 'https://a.test/r', COREPACK_NPM_TOKEN: 'SECRET' }, {}, BEARER],
    ["pip's", { PIP_EXTRA_INDEX_URL: 'https://b.test/s https://ann:SECRET@a.test/r' }, {}, BASIC],
    ["uv's in an address", { UV_INDEX: 'ours=https://ann:SECRET@a.test/r' }, {}, BASIC],
    [
      "uv's by name",
      { UV_INDEX: 'a-b=https://a.test/r', UV_INDEX_A_B_USERNAME: 'ann', UV_INDEX_A_B_PASSWORD: 'SECRET' },
      {},
      BASIC,
    ],
    [
      "Go's",
      { GOPROXY: 'https://a.test/r,direct' },
      { '.netrc': 'machine a.test login ann password SECRET' },
      BASIC,
    ],
    ["Go's with no scheme", { GOPROXY: 'direct, ann:SECRET@a.test/r|off' }, {}, BASIC],
    [
      "Cargo's",
      { CARGO_REGISTRIES_A_INDEX: 'sparse+https://a.test/r/', CARGO_REGISTRIES_A_TOKEN: 'SECRET' },
      {},
      'SECRET',
    ],
    ["Maven's", {}, { '.m2/settings.xml': MAVEN }, BASIC],
  ])('ties %s to its own address, and shows none of it', async ([, env, files, header]) => {
    const { access, shown } = read(env, files);
    const sentTo = (url: string) => loginFor(access.logins, new URL(url))?.headers.authorization;
    expect(sentTo('https://a.test/r/name')).toBe(header);
    const others = [
      'http://a.test/r/x',
      'https://a.test:8443/r/x',
      'https://a.test/rr',
      'https://a.test.b.test/r/x',
    ];
    expect(others.filter(sentTo)).toEqual([]);
    expect(await handedOver(shown)).not.toMatch(new RegExp(`SECRET|${btoa('SECRET')}|${btoa('ann:SECRET')}`));
  });

  it('sends none for the files of another registry on the same host', () => {
    const { access } = read(
      {},
      npmrc(
        'registry=https://a.test/open/',
        '@s:registry=https://a.test/r/',
        '//a.test/r/:_authToken=SECRET',
      ),
    );
    const sent = ['r', 'files', 'open'].map(
      (folder) => loginFor(access.logins, new URL(`https://a.test/${folder}/a.tgz`))?.headers.authorization,
    );
    expect(sent).toEqual([BEARER, BEARER, undefined]);
  });

  it.for([
    ['/q7ZkPw3mXcRt/simple', '/withheld-0-/simple'],
    ['/links?page=all&api_key=elevenchars', '/links?page=all&api_key=withheld-0-'],
    ['/MyCompanyFeed2/repository/simple', '/MyCompanyFeed2/repository/simple'],
  ])('shows the address %s as %s', ([real, expected]) => {
    const { shown } = read({ PIP_FIND_LINKS: `https://a.test${real}` });
    expect(variablesIn(shown)).toEqual([['PIP_FIND_LINKS', `https://a.test${expected}`]]);
  });

  it("keeps a client's key outside", async () => {
    const keys = write(newFolder(), { cert: 'CERT', key: 'KEY', both: 'BOTH' });
    const { access, shown } = read(
      { PIP_INDEX_URL: 'https://b.test/', PIP_CLIENT_CERT: `${keys}/both` },
      npmrc(`//a.test/:certfile=${keys}/cert`, `//a.test/:keyfile=${keys}/key`),
    );
    const sent = ['a', 'b'].map((host) => loginFor(access.logins, new URL(`https://${host}.test/x`))?.tls);
    expect(sent).toEqual([
      { cert: 'CERT', key: 'KEY' },
      { cert: 'BOTH', key: 'BOTH' },
    ]);
    expect(await handedOver(shown)).not.toContain(keys);
  });

  it('sends any password as it was meant, and shows the address without it', () => {
    const property = fc.property(fc.string({ minLength: 1 }), (password) => {
      const { access, shown } = read({
        PIP_INDEX_URL: `https://ann:${encodeURIComponent(password)}@a.test/r`,
      });
      expect(access.logins[0]?.headers.authorization).toBe(basic(`ann:${password}`));
      expect(variablesIn(shown)).toEqual([['PIP_INDEX_URL', 'https://a.test/r']]);
    });
    fc.assert(property, { ...SEEDED, numRuns: 20 });
  });

  it.for<[string, string, boolean]>([
    ['GET', '/user/-/user-1.0.0.tgz', true],
    ['GET', '/-/npm/v1/keys', true],
    ['GET', '/api/v4/groups/1/-/packages/npm/@a%2fb', true],
    ['GET', '/artifactory/api/npm/repo/auth', true],
    ['GET', '/org/apache/service/rest/1.0/rest-1.0.jar', true],
    ['GET', '/simple/a/a-1.0%2Bcpu.whl', true],
    ['POST', '/index.git/git-upload-pack', true],
    ['POST', '/index.git/git-receive-pack', false],
    ['GET', '/artifactory/api/npm/auth', false],
    ['GET', '/artifactory/api/security/apiKey', false],
    ['GET', '/service/rest/v1/security/users', false],
    ['GET', '/api/v1/me/tokens', false],
    ['GET', '/a/%252e%252e/b', false],
    ['GET', '/a/..;/b', false],
    ['GET', '/a?_method=DELETE', false],
  ])('takes %s %s for a download: %s', ([method, path, expected]) => {
    const url = new URL(`https://a.test${path}`);
    expect(isDownload(method, url, ACCOUNT_PAGES, 'application/x-git-upload-pack-request')).toBe(expected);
    expect(isDownload('POST', url, ACCOUNT_PAGES, 'multipart/form-data')).toBe(false);
  });

  it('hides a token in a page, however the page is cut up', async () => {
    const token = 'abcdefghij0123456789';
    const aliases = [{ token, standIn: 'X', shown: '', real: '' }];
    const pieces = fc.array(fc.constantFrom(token, 'abc', ' ', 'é'));
    const property = fc.asyncProperty(pieces, fc.integer({ min: 1, max: 30 }), async (parts, size) => {
      const page = Buffer.from(parts.join(''));
      const chunks = Array.from({ length: Math.ceil(page.length / size) }, (_, at) =>
        page.subarray(at * size, (at + 1) * size),
      );
      expect(await text(streamWithStandIns(Readable.from(chunks), aliases))).toBe(
        parts.join('').replaceAll(token, 'X'),
      );
    });
    await fc.assert(property, SEEDED);
  });
});

describe('addresses', () => {
  it('closes loopback and link-local addresses in each form that carries them', () => {
    const byte = fc.nat(255);
    const start = fc.constantFrom('127.0', '169.254', '0.0', '10.1', '198.51');
    const form = fc.constantFrom('', '::ffff:', '64:ff9b::');
    const property = fc.property(start, byte, byte, form, (start, third, fourth, prefix) => {
      const address = `${prefix}${start}.${third}.${fourth}`;
      expect(isClosedEverywhere(address)).toBe(!['10.1', '198.51'].includes(start));
      expect(isPrivate(address)).toBe(start === '10.1');
    });
    fc.assert(property, SEEDED);
    expect(['::', '::1', 'fe80::1%eth0', '2001:db8::1'].map(isClosedEverywhere)).toEqual([
      true,
      true,
      true,
      false,
    ]);
  });

  it("finds no route to a private network for a patch's installer, but to the user's own registry", async () => {
    const { access } = read({ npm_config_registry: 'http://10.1.2.3:4873/' });
    // Nothing connects until a route is opened.
    const routeTo = (url: string) => findRoute(new URL(url), { ...access, isPublicOnly: true }, () => {});
    await expect(routeTo('http://10.1.2.3:4873/a')).resolves.toHaveProperty('open');
    await expect(routeTo('http://10.1.2.3/a')).rejects.toThrow('on a private network');
  });

  it('reads a host and its port, and nothing else', () => {
    const property = fc.property(fc.domain(), fc.integer({ min: 1, max: 65_535 }), (hostname, port) => {
      expect(parseDestination(`${hostname.toUpperCase()}:${port}`)).toEqual({ hostname, port });
      expect(parseDestination(hostname)).toEqual({ hostname });
      for (const junk of [`a@${hostname}`, `${hostname}/`, `${hostname}:65536`])
        expect(parseDestination(junk)).toBeUndefined();
    });
    fc.assert(property, SEEDED);
  });
});

describe('proxies', () => {
  it("takes a registry's own tool's, and for other hosts the shared one", () => {
    const { access } = read({
      ...{ https_proxy: 'shared.test:1', NO_PROXY: 'near.test' },
      ...{ npm_config_registry: 'https://npm.test', npm_config_https_proxy: 'http://npms.test:2' },
      PIP_INDEX_URL: 'https://pip.test',
    });
    const chosen = ['npm', 'pip', 'other', 'a.near'].map(
      (name) => access.proxyFor(new URL(`https://${name}.test`))?.host,
    );
    expect(chosen).toEqual(['npms.test:2', 'shared.test:1', 'shared.test:1', undefined]);
  });

  it.for<[string, string, boolean]>([
    ['*', 'a.test', true],
    ['b.test, .A.test', 'x.a.test', true],
    ['a.test', 'xa.test', false],
    ['a.test:443', 'a.test', true],
    ['a.test:80', 'a.test', false],
    ['*.a.test|10.*', '10.1.2.3', true],
    ['10.0.0.0/8', '10.1.2.3', true],
    ['10.0.0.0/8', '[2001:db8::1]', false],
    [',', 'a.test', false],
  ])('reads the exceptions %s for %s: %s', ([list, host, expected]) => {
    expect(isExcepted(list, new URL(`https://${host}`))).toBe(expected);
  });
});

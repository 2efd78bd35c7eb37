import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { SettingPair } from '../../src/languages/common/client-settings.ts';
import { readNpmrc, readNpmSettings, writeNpmrc } from '../../src/languages/javascript/registry/settings.ts';
import { readPipConf, readPipSettings, writePipConf } from '../../src/languages/python/registry/settings.ts';
import { INSIDE } from '../../src/sandbox/sandbox.ts';
import { readAccess } from '../../src/workspace/network/read-access.ts';
import { readNetworkSettings, redact, registriesKey } from '../../src/workspace/network/settings.ts';
import { writeNetworkSettings } from '../../src/workspace/network/write-settings.ts';
import { type Files, newFolder, write } from '../support/cases.ts';

const SEEDED = { seed: 1, numRuns: 200 };
const settingsOf = (saved: SettingPair[]) => [{ variables: [], saved }];
const base64 = (text: string) => Buffer.from(text).toString('base64');
const key = fc.stringMatching(/^[a-z][a-z-]{0,8}$/);

function readFrom(files: Files, given: NodeJS.ProcessEnv = {}) {
  const env = { HOME: write(newFolder(), files), npm_config_globalconfig: '/dev/null', ...given };
  const settings = readNetworkSettings(env);
  return {
    settings,
    variables: settings.flatMap(({ variables }) => variables),
    npm: readNpmSettings(env, env.HOME).saved,
    pip: readPipSettings(env, env.HOME).saved,
  };
}

describe('reading', () => {
  it('takes the network settings of an .npmrc, as npm reads them', () => {
    const lines = [
      '; registry=https://commented.test/',
      'registry = https://registry.test/ ; the mirror',
      `//$\{HOST}/:_authToken=$\{TOKEN}`,
      String.raw`ca[]="first\nsecond"`,
      "proxy='http://proxy.test/#x'",
      'init-author-name=Someone',
      '[section]',
      'registry=https://ignored.test/',
    ];
    expect(readFrom({ '.npmrc': lines.join('\r\n') }, { HOST: 'registry.test', TOKEN: 'a=b' }).npm).toEqual([
      ['registry', 'https://registry.test/'],
      ['//registry.test/:_authToken', 'a=b'],
      ['ca[]', 'first\nsecond'],
      ['proxy', 'http://proxy.test/#x'],
    ]);
  });

  it("takes pip's by its own order of files and sections", () => {
    const files = {
      '.pip/pip.conf': '[install]\nindex_url: https://install.test\n[global]\nproxy = http://old.test',
      '.config/pip/pip.conf': `[global]\nindex-url = https://global.test\nproxy = http://new.test\ntarget = /x
extra-index-url =\n  https://a.test/?k=1\n  # none\n  https://b.test\n[download]\nproxy = http://other.test`,
    };
    const settings = Object.fromEntries(readFrom(files).pip);
    expect(settings).toMatchObject({
      'index-url': 'https://install.test',
      proxy: 'http://new.test',
      'extra-index-url': 'https://a.test/?k=1 https://b.test',
    });
    expect(settings).not.toHaveProperty('target');
    expect(readFrom(files, { PIP_CONFIG_FILE: '/dev/null' }).pip).toEqual([]);
  });

  it('takes network variables and no others, and passes over a file that it cannot read', () => {
    const wanted = { https_proxy: 'a', PIP_INDEX_URL: 'b', npm_config__authToken: 'c', SSL_CERT_FILE: 'd' };
    const others = { OTHER_TOKEN: 'e', PIP_TARGET: 'f', npm_config_prefix: 'g' };
    const { variables, npm } = readFrom({ '.npmrc/file': '' }, { ...wanted, ...others });
    expect([Object.fromEntries(variables), npm]).toEqual([wanted, []]);
  });

  it('reads back the last value of each key of any .npmrc that it writes', () => {
    const settings = fc.array(fc.tuple(key, fc.string({ unit: 'binary' })));
    fc.assert(
      fc.property(settings, (list) => void expect(readNpmrc(writeNpmrc(list))).toEqual([...new Map(list)])),
      SEEDED,
    );
  });

  it('reads back the last value of each key of any pip.conf that it writes', () => {
    const settings = fc.array(fc.tuple(key, fc.stringMatching(/^([!-~]+( [!-~]+)*)?$/)));
    const readsBack = (list: SettingPair[]) =>
      void expect(readPipConf(writePipConf(list), 'global')).toEqual([...new Map(list)]);
    fc.assert(fc.property(settings, readsBack), SEEDED);
  });

  it('reads any text into settings that mean the same when written again', () => {
    const text = fc.string({ unit: fc.constantFrom(...'ab=: \n\r;#"\'\\[]', '[global]\n'), maxLength: 40 });
    const isStable = (junk: string) => {
      const npm = readNpmrc(`a=${junk}`).filter(([name]) => /^\w+$/.test(name));
      const pip = readPipConf(`[global]\na=${junk}`, 'global').filter(([name]) => /^\w+$/.test(name));
      expect(readNpmrc(writeNpmrc(npm))).toEqual(npm);
      expect(readPipConf(writePipConf(pip), 'global')).toEqual([...new Map(pip)]);
    };
    fc.assert(fc.property(text, isStable), SEEDED);
  });
});

it('brings along each file that a setting names', async () => {
  const host = write(newFolder(), { 'my ca.pem': 'CA', 'certs/one.pem': 'ONE', 'wheels/a.whl': 'WHEEL' });
  symlinkSync('nowhere', join(host, 'certs/dangling'));
  const { settings } = readFrom(
    {},
    {
      NODE_EXTRA_CA_CERTS: `${host}/my ca.pem`,
      SSL_CERT_DIR: `${host}/certs:/absent`,
      PIP_FIND_LINKS: `file://${host}/wheels https://links.test/`,
    },
  );
  const folder = join(newFolder(), 'input');
  const { env } = await writeNetworkSettings(
    readAccess(settings).shown,
    { port: 1, ownsLoopback: true },
    folder,
  );
  const read = (path: string) => readFileSync(path.replace(INSIDE.input, folder), 'utf8');
  expect(read(`${env.NODE_EXTRA_CA_CERTS}`)).toBe('CA');
  expect(read(`${env.SSL_CERT_DIR?.replace(':/absent', '')}/one.pem`)).toBe('ONE');
  expect(read(`${env.PIP_FIND_LINKS?.replace(' https://links.test/', '')}/a.whl`)).toBe('WHEEL');
  expect(JSON.stringify(env)).not.toContain(host);
});

describe('redaction', () => {
  const secret = fc.stringMatching(/^[A-Z][A-Z0-9@:/%,+ ]{5,20}[A-Z]$/);
  const places: ((secret: string) => SettingPair)[] = [
    (secret) => ['//registry.test/:_authToken', secret],
    (secret) => ['//registry.test/:_password', base64(secret)],
    (secret) => ['_auth', base64(`ann:${secret}`)],
    (secret) => ['UV_INDEX_MIRROR_PASSWORD', secret],
    (secret) => ['HTTPS_PROXY', `ann:${encodeURIComponent(secret)}@proxy.test:8080`],
    (secret) => ['index-url', `https://${encodeURIComponent(secret)}@registry.test/simple`],
    (secret) => ['find-links', `https://a.test https://ann:${encodeURIComponent(secret)}@registry.test/`],
  ];

  it('removes a credential from any text, wherever it was set, and leaves the rest', () => {
    const prose = fc.stringMatching(/^[m-q \n]*$/);
    fc.assert(
      fc.property(secret, fc.constantFrom(...places), prose, prose, (secret, place, before, after) => {
        const settings = settingsOf([place(secret)]);
        expect(redact(before + secret + after, settings)).toBe(`${before}[redacted]${after}`);
        expect(redact(place(secret)[1], settings)).toMatch(/^(\[redacted\] ?)+$/);
      }),
      SEEDED,
    );
  });

  it('leaves no part of two credentials that overlap', () => {
    fc.assert(
      fc.property(secret, secret, secret, (left, shared, right) => {
        const npm = Object.entries({ _authToken: left + shared, key: shared + right });
        expect(redact(left + shared + right, settingsOf(npm))).toBe('[redacted]');
      }),
      SEEDED,
    );
  });

  it('removes hosts, logins as they are sent, and a token in a path', () => {
    const token = 'abcdefghij0123456789';
    const pip: SettingPair[] = [['index-url', `https://ann:pa,ss@registry.test:8443/${token}/simple`]];
    const text = `ENOTFOUND registry.test; Basic ${base64('ann:pa,ss')}; GET /${token}/simple; pa,ss`;
    expect(redact(text, settingsOf(pip))).toBe(
      'ENOTFOUND [redacted]; Basic [redacted]; GET /[redacted]/simple; [redacted]',
    );
  });

  it('takes no switch for a secret', () => {
    const settings = settingsOf(
      Object.entries({ 'always-auth': 'true', noproxy: 'a.test', _authToken: 'placeholder' }),
    );
    expect(redact('true a.test placeholder', settings)).toBe('true a.test [redacted]');
  });
});

it('tells registries apart by address, and not by login or proxy', () => {
  const named = (url: string, proxy: string) =>
    registriesKey(settingsOf(Object.entries({ 'index-url': url, proxy })));
  expect(named('https://a:1@one.test/', 'p.test')).toEqual(named('https://b:2@one.test/', 'q.test'));
  expect(named('https://one.test/', 'p.test')).not.toEqual(named('https://two.test/', 'p.test'));
});

it.for([
  ['UV_INDEX', 'ours=ADDRESS'],
  ['UV_INDEX', 'first=https://first.test/ ours=ADDRESS https://last.test/'],
  ['UV_DEFAULT_INDEX', 'our.index=ADDRESS'],
  ['PIP_EXTRA_INDEX_URL', 'https://first.test/ ADDRESS'],
  ['GOPROXY', 'https://first.test/, ADDRESS|direct'],
  ['GOSUMDB', 'sums+key ADDRESS'],
  ['CARGO_REGISTRIES_A_INDEX', 'sparse+ADDRESS'],
] as const)('redacts the address in %s=%s, and keys the cache by it', ([name, value]) => {
  const withAddress = (address: string) =>
    readFrom({}, { [name]: value.replace('ADDRESS', address) }).settings;
  const settings = withAddress('https://ann:SECRET@one.test/r');
  expect(redact('one.test refused SECRET', settings)).toBe('[redacted] refused [redacted]');
  expect(redact('GET https://one.test/r', readAccess(settings).shown.clients)).toBe('GET [redacted]');
  expect(registriesKey(settings)).not.toEqual(registriesKey(withAddress('https://ann:SECRET@two.test/r')));
  expect(registriesKey(settings)).toEqual(registriesKey(withAddress('https://bob:OTHER@one.test/r')));
});

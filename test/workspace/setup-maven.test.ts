// biome-ignore-all lint/suspicious/noTemplateCurlyInString: Maven expands these
import { spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { newCache } from '../support/cache.ts';
import { gist, judge, makeCase, newFolder, write } from '../support/cases.ts';
import { longTest } from '../support/long.ts';
import { serve } from './registries.ts';
import { REGISTRY, startRegistry, TOKENS } from './setup-registry.ts';

const [PASSWORD, PUBLISHING] = ['mirror-password-1234', 'publishing-password-5678'];
const coordinates = (name: string, version: string) =>
  `<groupId>example</groupId><artifactId>${name}</artifactId><version>${version}</version>`;
const pom = (inner: string) =>
  `<project><modelVersion>4.0.0</modelVersion>${inner}<packaging>pom</packaging></project>`;
const server = (id: string, password: string) =>
  `<server><id>${id}</id><username>reader</username><password>${password}</password></server>`;

async function verifyWith(commands: object, files: Record<string, string> = {}) {
  const [cache, store] = [newCache(), newFolder()];
  vi.stubEnv('PATCHASSAY_CACHE', cache);
  const folder = makeCase(
    {
      ...commands,
      env: { MAVEN_OPTS: '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC' },
      test: 'true',
      checks: [{ name: 'state', kind: 'reproducer', run: 'cat state', shows: 'flawed' }],
    },
    { ...files, 'project/state': 'flawed\n' },
  );
  const { fix } = await judge(folder, { fix: { state: 'mended\n' } }, { store });
  expect(gist(fix), JSON.stringify(fix.gaps)).toEqual({ outcome: 'clean', findings: [], gaps: [] });
  const filesHolding = (text: string) =>
    spawnSync('grep', ['-rlF', text, cache, store], { encoding: 'utf8' }).stdout;
  return { fix, filesHolding };
}

test("Maven downloads by the user's mirror and login, and then builds without them", async () => {
  const { routes, requests, host } = await serve();
  routes['/example/parent/1/parent-1.pom'] = pom(coordinates('parent', '1'));
  routes['/example/parent/maven-metadata.xml'] =
    '<metadata><versioning><versions><version>1</version></versions></versioning></metadata>';
  const settings = `<settings>
    <mirrors><mirror><id>ours</id><mirrorOf>*</mirrorOf><url>http://${host}</url></mirror></mirrors>
    <servers>${server('ours', '${env.MIRROR_PASSWORD}')}${server('releases', PUBLISHING)}</servers>
  </settings>`;
  vi.stubEnv('HOME', write(newFolder(), { '.m2/settings.xml': settings }));
  vi.stubEnv('MIRROR_PASSWORD', PASSWORD);
  const { fix, filesHolding } = await verifyWith(
    {
      setup: 'cat ~/.m2/settings.xml && mvn -B validate',
      build: 'cat ~/.m2/settings.xml && mvn -B validate',
    },
    // A range is resolved by what the mirror said of its versions.
    {
      'project/pom.xml': pom(
        `<parent>${coordinates('parent', '[1,2)')}</parent>${coordinates('child', '1')}`,
      ),
    },
  );
  const logins = new Set(requests.map(({ authorization }) => authorization));
  expect([...logins]).toEqual([`Basic ${btoa(`reader:${PASSWORD}`)}`]);
  expect(filesHolding('<mirrorOf>')).not.toBe('');
  expect(filesHolding('<password>')).toBe('');
  expect([PASSWORD, PUBLISHING, host].map(filesHolding)).toEqual(['', '', '']);
  expect(fix.disclosure.toolchains).toMatchObject({
    mvn: expect.stringMatching(/^\d/),
    java: expect.stringMatching(/^\d/),
  });
});

longTest('Maven downloads over TLS, by its own proxy and a login that is a header', async () => {
  await serve();
  const { ca, proxy } = await startRegistry({
    '/npm/example/parent/1/parent-1.pom': pom(coordinates('parent', '1')),
  });
  const header = `<property><name>Authorization</name><value>Bearer ${TOKENS.npm}</value></property>`;
  const settings = `<settings>
    <mirrors><mirror><id>ours</id><mirrorOf>*</mirrorOf><url>https://${REGISTRY}/npm</url></mirror></mirrors>
    <servers><server><id>ours</id><configuration><httpHeaders>${header}</httpHeaders></configuration></server></servers>
    <proxies><proxy><host>127.0.0.1</host><port>${new URL(proxy).port}</port>
      <username>someone</username><password>${TOKENS.proxy}</password></proxy></proxies>
  </settings>`;
  const home = write(newFolder(), { '.m2/settings.xml': settings, 'ca.pem': ca });
  vi.stubEnv('HOME', home);
  vi.stubEnv('SSL_CERT_FILE', join(home, 'ca.pem'));
  const { filesHolding } = await verifyWith(
    { setup: 'cat ~/.m2/settings.xml && mvn -B validate', build: 'mvn -B validate' },
    { 'project/pom.xml': pom(`<parent>${coordinates('parent', '1')}</parent>${coordinates('child', '1')}`) },
  );
  expect([TOKENS.npm, TOKENS.proxy, REGISTRY].map(filesHolding)).toEqual(['', '', '']);
});

test("the logins in Maven's own installation are out of sight", async () => {
  const maven = write(newFolder(), {
    'bin/mvn': '#!/bin/sh\ncat "$(dirname "$0")/../conf/settings.xml"\n',
    'conf/settings.xml': `<settings><servers>${server('releases', PUBLISHING)}</servers></settings>`,
  });
  for (const path of [maven, join(maven, 'bin/mvn')]) chmodSync(path, 0o755);
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('PATH', `${join(maven, 'bin')}${delimiter}${process.env.PATH}`);
  const { filesHolding } = await verifyWith({ build: 'mvn' });
  expect(filesHolding('<settings/>')).not.toBe('');
  expect(filesHolding(PUBLISHING)).toBe('');
});

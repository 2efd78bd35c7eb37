import { expect, it } from 'vitest';
import { judge, makeCase } from '../support/cases.ts';
import { longTest } from '../support/long.ts';
import { BROKEN, DOUBTED, expectVerdicts } from './suite-project.ts';

const LAMP = {
  lamp: 'on\n',
  'tests/old.sh': "printf '1..2\\nok first\\nnot ok old\\n'; exit 1\n",
  'tests/behind.sh': 'echo 1..1; grep -qx on lamp && echo ok behind || echo not ok behind\n',
};
const BREAKS = { breaks: [{ lamp: 'off\n' }, BROKEN] } satisfies Parameters<typeof expectVerdicts>[2];

it('runs the tests behind `&&`, and keeps the worst exit status', () =>
  expectVerdicts(
    {
      run: `sh prepare && sh tests/old.sh && [ 'a && b' = "a &""& b" ] && sh tests/behind.sh`,
      format: 'tap',
    },
    { ...LAMP, prepare: 'exit 0\n' },
    { ...BREAKS, 'fails the first step': [{ prepare: 'exit 2\n' }, DOUBTED] },
  ));

it('claims no tests that a script runs only after a success', async () => {
  const { right } = await expectVerdicts(
    { run: 'sh tests/all.sh', format: 'tap' },
    { ...LAMP, 'tests/all.sh': 'set -e; sh tests/old.sh; sh tests/behind.sh\n' },
    {},
  );
  expect(right?.untested.join()).toContain('any tests that wait for an earlier success did not run');
});

it('never lets a suite pass by going on, where its exit status is all there is', async () => {
  const folder = makeCase(
    { test: '(sh tests/old.sh && sh tests/behind.sh)' },
    Object.fromEntries(Object.entries(LAMP).map(([path, text]) => [`project/${path}`, text])),
  );
  const { patch } = await judge(folder, { patch: { door: 'shut\n' } });
  expect(patch.gaps).toContainEqual(expect.objectContaining({ code: 'check-broken', blame: 'case' }));
});

longTest("runs make's targets behind an old failure", () =>
  expectVerdicts(
    { run: 'make -s check', format: 'tap' },
    { ...LAMP, Makefile: 'check: old behind\nold behind:\n\tsh tests/$@.sh\n' },
    BREAKS,
  ),
);

longTest("runs the tests behind an old failure in spite of mocha's --bail", () =>
  expectVerdicts(
    { run: 'sh -c "node node_modules/mocha/bin/mocha.js --reporter tap --bail"', format: 'tap' },
    {
      lamp: 'on\n',
      'package.json': '{ "devDependencies": { "mocha": "10.8.2" } }\n',
      'test/lamp.js': `const assert = require('assert');
it('first', () => {});
it('old', () => assert.fail());
it('behind', () => assert.equal(require('fs').readFileSync('lamp', 'utf8'), 'on\\n'));
`,
    },
    BREAKS,
    { setup: 'npm install --no-audit --no-package-lock' },
  ),
);

const plugin = (name: string, version: string) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
const pom = (name: string, rest: string) =>
  `<project><modelVersion>4.0.0</modelVersion><artifactId>${name}</artifactId>${rest}</project>\n`;
const mavenModule = (name: string, body: string) => ({
  [`${name}/pom.xml`]: pom(
    name,
    '<parent><groupId>example</groupId><artifactId>all</artifactId><version>1</version></parent>',
  ),
  [`${name}/src/test/java/ATest.java`]: `package ${name};\npublic class ATest { ${body} }\n`,
});

longTest("runs Maven's modules behind an old failure", async () => {
  const folder = makeCase(
    {
      env: { MAVEN_OPTS: '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -DforkCount=0' },
      setup: 'mvn -B -q compiler:testCompile surefire:test -fn',
      test: { run: 'mvn -B -o surefire:test', format: 'junit', report: '*/target/surefire-reports/*.xml' },
    },
    Object.fromEntries(
      Object.entries({
        'pom.xml': pom(
          'all',
          `<groupId>example</groupId><version>1</version><packaging>pom</packaging>
          <modules><module>one</module><module>two</module></modules>
          <build><plugins>${plugin('compiler', '3.13.0')}${plugin('surefire', '3.5.2')}</plugins></build>`,
        ),
        ...mavenModule('one', 'public void testFirst() {} public void testOld() { throw new Error(); }'),
        ...mavenModule('two', 'public void testBehind() {}'),
      }).map(([path, text]) => [`project/${path}`, text]),
    ),
  );
  const { patch } = await judge(folder, { patch: { door: 'shut\n' } });
  expect(patch.checks[0]?.summary).toBe('2 passed, 1 failed (base: 2 passed, 1 failed)');
});

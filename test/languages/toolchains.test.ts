import { chmodSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { INSTALLATIONS } from '../../src/languages/registries.ts';
import { missingToolchain } from '../../src/languages/toolchains.ts';
import { findProgram, findToolchains } from '../../src/sandbox/toolchains.ts';
import { doctor } from '../../src/verify/doctor.ts';
import { told } from '../gates/table.ts';
import { judge, makeCase, newFolder, swap, write } from '../support/cases.ts';
import { project } from './reports/project.ts';

const files = {
  Makefile: 'all:\n\tc++ --version\n',
  'CMakeLists.txt': 'cmake_minimum_required(VERSION 3.10)\nproject(p C)\n',
};
/** Runs a tool that is there, with nothing else on its PATH. */
const alone = (command: string) =>
  `tool=$(command -v ${command.split(' ')[0]}); PATH=/none "$tool"${command.replace(/^\S+/, '')}`;

test.each([
  [alone('sh -c "go test"'), 'go'],
  [alone('bash -c "mvn test"'), 'mvn'],
  [alone('env cargo'), 'cargo'],
  [alone('timeout 5 ctest'), 'ctest'],
  [alone('make'), 'c++'],
  ['CC=clang-99 cmake -B build', 'clang-99'],
  ['cmake -B build -DCMAKE_C_COMPILER=gcc-99', 'gcc-99'],
  ['maek', undefined],
  ['./go', undefined],
  ['cat go', undefined],
])('%s lacks %s', (command, name) => {
  expect(missingToolchain(project(files).run(`exec 2>&1; ${command}`).stdout)?.name).toBe(name);
});

test('a complaint is found among any other lines', () => {
  const noise = fc.array(fc.string()).map((lines) => lines.join('\n'));
  fc.assert(
    fc.property(noise, noise, (before, after) => {
      expect(missingToolchain(`${before}\n${after}`)).toBeUndefined();
      expect(missingToolchain(`${before}\nsh: 1: cmake: not found\n${after}`)?.name).toBe('cmake');
    }),
    { seed: 1 },
  );
});

const reported = { name: 'reported', kind: 'reproducer', run: 'sh app.sh', shows: 'OPEN' };
const verdictOf = async (fields: object, fix = 'echo shut') => {
  const folder = makeCase(
    { test: 'true', checks: [reported], ...fields },
    { 'project/app.sh': 'echo OPEN\n' },
  );
  return (await judge(folder, { fix: { 'app.sh': swap('echo OPEN', fix) } })).fix;
};

test.each([
  ['setup', { setup: 'gcc-99 a.c' }],
  ['build', { build: 'gcc-99 a.c' }],
  ['the suite', { test: { run: 'gcc-99 a.c', format: 'tap' } }],
  ['a reproducer', { checks: [reported, { ...reported, name: 'other', run: 'gcc-99 a.c; exit 1' }] }],
  [
    'a maintainer check',
    { checks: [reported, { name: 'theirs', kind: 'maintainer', run: 'gcc-99 a.c || exit 1' }] },
  ],
])('the machine is blamed where %s needs a compiler that it lacks', async (_, fields) => {
  const verdict = await verdictOf(fields);
  expect(told(verdict)).toBe('inconclusive, toolchain-missing infrastructure');
  expect(verdict.gaps[0]?.summary).toContain('apt-get install gcc-99');
});

test('a patch cannot shift the blame', async () => {
  const verdict = await verdictOf({ build: 'sh app.sh' }, 'echo "sh: 1: cc: not found"; exit 127');
  expect(told(verdict)).toBe('inconclusive, build-failed patch');
});

test('doctor tells of each toolchain, and needs none', async () => {
  const found = new Map((await doctor()).map((diagnosis) => [diagnosis.name, diagnosis]));
  for (const name of ['cc', 'c++', 'make', 'cmake', 'ctest', 'go', 'cargo', 'java', 'mvn'])
    expect(found.get(name), name).toMatchObject({ status: 'ok', detail: expect.stringMatching(/^\d+/) });
  for (const name of ['clang', 'libFuzzer', 'cargo-fuzz'])
    expect(found.get(name)?.status, name).toMatch(/^(ok|limited)$/);
});

test("another Java beside CMake does not hide the one that the user's PATH picks", async () => {
  const folder = realpathSync(newFolder());
  for (const program of ['jdk/bin/java', 'tools/bin/java', 'tools/bin/cmake']) {
    write(folder, { [program]: '#!/bin/sh\n' });
    chmodSync(join(folder, program), 0o755);
  }
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('PATH', `${folder}/jdk/bin:${folder}/tools/bin`);
  const { path } = await findToolchains(INSTALLATIONS);
  expect(findProgram('java', path.join(':'))).toBe(join(folder, 'jdk/bin/java'));
});

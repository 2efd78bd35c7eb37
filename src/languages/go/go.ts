import type { Language } from '../common/language.ts';
import type { Manifest, Planted } from '../common/protection.ts';
import { apt, program } from '../common/toolchain.ts';
import { build } from './build.ts';
import { goCover } from './coverage.ts';
import { crashes } from './crashes.ts';
import { fuzzer } from './fuzzer.ts';
import { installation } from './installation.ts';
import { goProject } from './project.ts';
import { registry } from './registry/registry.ts';
import { syntax } from './syntax.ts';
import { testing } from './testing.ts';

const modules: Manifest = {
  files: ['**/go.{mod,sum}'],
  dependencies: (text) =>
    text
      .split('\n')
      .map((line) => line.replace(/\/\/.*/, '').trim())
      .filter((line) => /\sv\d|=>/.test(line)),
};

function plantFailure(file: string, text: string, token: string): Planted | undefined {
  if (!file.endsWith('_test.go') || !/^func Test\w*\(\w+ \*testing\.T\)/m.test(text)) return undefined;
  const test = `func Test_${token}(t *testing.T) { t.Fatal("${token}") }`;
  return { text: `${text}\n${test}\n`, style: 'framework', needsBuild: false };
}

export const go: Language = {
  name: 'go',
  extensions: ['.go'],
  protection: {
    discoversTests: true,
    tests: ['**/*_test.go'],
    // A workspace file can put another copy of a module in the place of the one under test.
    runnerFiles: ['**/go.work'],
    manifests: [modules],
    plantFailure,
  },
  crashes,
  testing,
  fuzzer,
  toolchains: [
    program('go', apt('golang-go'), {
      version: 'go version',
      notFound: [/^cgo: C compiler [`"](\S+)[`"] not found/],
    }),
  ],
  coverage: goCover,
  projects: [goProject],
  syntax,
  registry,
  installation,
  build,
  stubs: () => import('./stubs.ts'),
  fromFix: () => import('./from-fix.ts'),
  agentSupport: { neverQuoted: /(^|\/)go\.sum$/i },
};

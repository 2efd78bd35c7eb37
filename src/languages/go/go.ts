import type { Language } from '../common/language.ts';
import type { Manifest, Planted } from '../common/protection.ts';
import { crashes } from './crashes.ts';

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
  // A compiler gives a column, and a test's own log does not.
  filesWithErrors: (output) =>
    Array.from(output.matchAll(/(?:^|")(?:\.\/)?([\w./-]{1,300}\.go):\d+:\d+: /gm), ([, file = '']) => file),
  crashes,
};

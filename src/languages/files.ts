import picomatch from 'picomatch';
import type { Language } from './common/language.ts';
import type { Meter } from './common/meter.ts';
import { capturesIn } from './common/patterns.ts';
import type { Manifest } from './common/protection.ts';
import { LANGUAGES } from './index.ts';

export type Matcher = (path: string) => boolean;

export const matcher = (globs: string[]): Matcher => {
  const matches = picomatch(globs, { dot: true });
  return (path) => matches(path);
};

/** For names that are no paths, so a star matches slashes too. Entries without a star are left to the caller. */
export function starMatcher(entries: string[]): Matcher {
  const flatten = (text: string): string => text.replaceAll('/', '\u2215');
  const matches = matcher(entries.filter((entry) => entry.includes('*')).map(flatten));
  return (name) => name !== '' && matches(flatten(name));
}

const TESTS_IN_ANY_LANGUAGE = [
  '**/{test,tests,testdata}/**',
  '{spec,t}/**',
  '{,scripts/,bin/,tools/}{run_test,run_tests,run-test,run-tests,runtest,runtests}{,.*}',
  '{,scripts/}{test,tests,test_*,test-*}.{sh,bats}',
];

// Every language's rules apply to every tree: projects mix languages, and a patch can bring in a new one.
const MATCHERS = LANGUAGES.map((language) => ({
  language,
  isCode: matcher(language.extensions.map((extension) => `**/*${extension}`)),
}));
const MANIFESTS = LANGUAGES.flatMap(({ protection }) => protection.manifests).map((manifest) => ({
  manifest,
  matches: matcher(manifest.files),
}));

export const isTestFile = matcher([
  ...TESTS_IN_ANY_LANGUAGE,
  ...LANGUAGES.flatMap(({ protection }) => protection.tests),
]);
export const isRunnerFile = matcher(LANGUAGES.flatMap(({ protection }) => protection.runnerFiles));

/** Folders that tools fill, at any depth. They are no part of a patch or of the tests. */
export const INSTALLED_FOLDERS = LANGUAGES.flatMap(({ protection }) => protection.installedFolders ?? []);

export const BYTECODE_FOLDERS = LANGUAGES.flatMap(({ build }) => build?.bytecode?.folder ?? []);

/** What no repository that we make or read should track. */
export const UNTRACKED_FOLDERS = [...INSTALLED_FOLDERS, ...BYTECODE_FOLDERS];

export const languageOf = (path: string): Language | undefined =>
  MATCHERS.find(({ isCode }) => isCode(path))?.language;

export const filesWithErrors = (output: string): string[] =>
  LANGUAGES.flatMap(({ testing }) =>
    testing?.fileWithError ? capturesIn(output, testing.fileWithError) : [],
  );

export const manifestAt = (path: string): Manifest | undefined =>
  MANIFESTS.find(({ matches }) => matches(path))?.manifest;

export const meterFor = (path: string): Meter | undefined =>
  LANGUAGES.find(({ coverage }) => coverage?.sources.test(path))?.coverage;

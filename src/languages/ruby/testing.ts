import { readFileSync } from 'node:fs';
import { capturesIn } from '../common/patterns.ts';
import type { TestResult } from '../common/reports/test-report.ts';
import { shellWord } from '../common/shell.ts';
import {
  ABOVE_TREE,
  type ClosingLine,
  type Focus,
  pathWords,
  sumOf,
  type Testing,
} from '../common/testing.ts';
import { TEST_NAME } from './project.ts';
import { readRubyReport } from './report.ts';

const REPORTER = 'patchassay_reporter.rb';
const RSPEC = /^(bundle exec )?rspec\b/;
const RAKE = /^(bundle exec )?rake /;
const LOADED_FILES = /Dir\[.*?\]/;
/** The title that reporter.rb gives an example with no description, by which RSpec does not know it. */
const SOURCE_LINE = /^\w+\b.*(\{|\bdo$)/;

/** The totals of Minitest, test-unit and RSpec. */
const TOTALS = /^(\d+) (?:(?:runs|tests), \d+ assertions|examples?), \d+ failures?/;
const FAILURES = /(\d+) (?:failure|error)/g;

const added = (options: string | undefined, option: string): string => `${options ?? ''} ${option}`.trim();

function focus(run: string): Focus {
  // Any other character could mean something in a glob.
  const holdsTests = (path: string): boolean => TEST_NAME.test(path) && /^[\w./-]+$/.test(path);
  const glob = (paths: string[]): string => `{${paths.join(',')}}`;
  if (RSPEC.test(run))
    return {
      holdsTests: (path) => path.endsWith('_spec.rb'),
      command: (paths) => [run, ...pathWords(paths)].join(' '),
    };
  if (RAKE.test(run)) return { holdsTests, command: (paths) => `${run} TEST=${shellWord(glob(paths))}` };
  if (LOADED_FILES.test(run))
    return { holdsTests, command: (paths) => run.replace(LOADED_FILES, `Dir["${glob(paths)}"]`) };
  return { holdsTests, command: (paths) => [run, ...pathWords(paths)].join(' ') };
}

function onlyTests(run: string, tests: TestResult[]): string | undefined {
  const titles = [...new Set(tests.map(({ title }) => title))];
  if (titles.some((title) => SOURCE_LINE.test(title))) return undefined;
  if (RSPEC.test(run)) return [run, ...titles.map((title) => shellWord(`--example=${title}`))].join(' ');
  // rake hands its options to a shell, so the pattern has no quote in it.
  const filter = `--name='/(${titles.map((title) => title.replace(/\W+/g, '[^A-Za-z0-9]+')).join('|')})$/'`;
  return RAKE.test(run) ? `${run} TESTOPTS=${shellWord(filter)}` : `${run} ${filter}`;
}

function readClosingLine(text: string): ClosingLine | undefined {
  const total = TOTALS.exec(text)?.[1];
  if (!total) return undefined;
  const failures = sumOf(text, FAILURES);
  const skipped = sumOf(text, /(\d+) (?:skip|pending|omission)/g);
  return { passed: Math.max(0, Number(total) - failures - skipped), failures };
}

export const testing: Testing = {
  formats: [
    {
      name: 'ruby',
      command: /\b(rspec|rake|rails test)\b|\bruby .*(-I ?(\S*:)?(test|spec)\b|minitest)/,
      env: ({ RUBYOPT, SPEC_OPTS }, folder) => ({
        RUBYOPT: added(RUBYOPT, `-r${ABOVE_TREE}/${REPORTER}`),
        SPEC_OPTS: added(SPEC_OPTS, '--no-fail-fast'),
        PATCHASSAY_RUBY_RESULTS: folder,
      }),
      files: () => ({ [REPORTER]: readFileSync(new URL('./reporter.rb', import.meta.url), 'utf8') }),
      read: ({ results }) => readRubyReport(results),
      focus,
      onlyTests,
    },
  ],
  readClosingLine,
  totals: [[TOTALS, FAILURES]],
  tooDeep: /stack level too deep/,
  signs: {
    missingImport: /cannot load such file -- |uninitialized constant [A-Z]/,
    wrongCall: /wrong number of arguments \(given|\b(unknown|missing) keywords?: :?\w|does not implement: /,
    missingName: /undefined local variable or method [`'](?<name>\w+[?!]?)'/,
    missingMember: /(?:undefined|private) method [`'](?<name>\w+)[?!=]?' (?:called )?for /,
    // Another tool's `FAILURE: Build failed` tells of no assertion.
    assertion: /^\s*\d+\) Failure:|^Failure: (?!Build )|Minitest::Assertion|ExpectationNotMetError/,
  },
  testStart:
    /^[ \t]*(?:def (?=test_)|(?:it|test|specify)[ (]+["'])(?<title>(?<=def )\w+|[^"'\n]+)(?=.*\bdo\s*$|(?<=def \w+)\s*$)/gm,
  namesOffered: (text) =>
    capturesIn(text, /^[ \t]*(?:def (?:self\.)?(\w+)|(?:class|module) (?:\w+::)*(\w+)|([A-Z]\w*) =)/gm),
};

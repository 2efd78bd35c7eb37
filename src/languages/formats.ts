// The test formats and the fuzzers that a case can name.
import { join } from 'node:path';
import type { Fuzzer } from './common/fuzzer.ts';
import { readJunit } from './common/reports/junit.ts';
import { readTap } from './common/reports/tap.ts';
import type { TestReport } from './common/reports/test-report.ts';
import type { RunOutput, TestFormat } from './common/testing.ts';
import { matcher } from './files.ts';
import { LANGUAGES } from './index.ts';
import { NATIVE_LAST, TESTING } from './parts.ts';

const TAP: TestFormat = { name: 'tap', command: /\btape?\b/, read: ({ stdout }) => readTap(stdout) };
const OWN_FORMATS = NATIVE_LAST.flatMap(({ testing }) => testing?.formats ?? []);
const FORMATS = [...OWN_FORMATS, TAP];

export const FORMAT_NAMES = ['tap', 'junit', ...OWN_FORMATS.map(({ name }) => name), 'exit-code'];

export const formatNamed = (wanted?: string): TestFormat | undefined =>
  FORMATS.find(({ name }) => name === wanted);

/** The format that a command is likely to report in. */
export const guessFormat = (run: string): string | undefined =>
  FORMATS.find(({ command }) => command.test(run))?.name;

/** `report` is a glob for JUnit files, from `workdir`. */
export async function readTests(
  { format, report = '**/*.xml' }: { format?: string; report?: string },
  output: RunOutput,
  workdir: string,
): Promise<TestReport> {
  if (format !== 'junit') return formatNamed(format)?.read(output) ?? { tests: [] };
  const documents = await output.written(matcher([join(workdir, report)]));
  if (documents.length === 0) return { tests: [], problem: `The run wrote no file that matches ${report}.` };
  const splitting = TESTING.find(({ programSplitter }) => programSplitter);
  return readJunit(documents, await splitting?.programSplitter?.(output));
}

export const FUZZERS = LANGUAGES.flatMap(({ fuzzer }) => fuzzer ?? []);

/** The case's schema admits no other name. */
export const fuzzerNamed = (wanted: string): Fuzzer => FUZZERS.find(({ name }) => name === wanted) as Fuzzer;

import { type Crash, LONGEST_LINE, MOST_CRASHES } from './common/crash.ts';
import { linesOf } from './common/reports/lines.ts';
import { readSanitizerReports } from './common/sanitizers/report.ts';
import { LANGUAGES } from './index.ts';

const RULES = LANGUAGES.flatMap(({ crashes }) => crashes ?? []);
const READERS = RULES.flatMap(({ readers }) => readers);
/** A crash is the last thing that a program prints. */
const READ_CHARACTERS = 2 ** 22;

export interface Crashes {
  /** What sanitizers, Go's race detector and libFuzzer reported. */
  reports: Crash[];
  /** Panics and exceptions. Tests print them in passing, so they count only where a crash is looked for. */
  traces: Crash[];
}

export function readCrashes(output: string): Crashes {
  const lines = Array.from(linesOf(output.slice(-READ_CHARACTERS)), ({ text }) =>
    RULES.reduce((line, { unwrap }) => unwrap?.(line) ?? line, text.slice(0, LONGEST_LINE)),
  ).filter(Boolean);
  const found: Crash[] = [];
  for (let at = 0; at < lines.length && found.length < MOST_CRASHES; at++) {
    for (const read of READERS) {
      const crash = read(lines, at);
      if (crash) found.push(crash);
    }
  }
  return {
    reports: [...readSanitizerReports(output), ...found.filter(({ tool }) => tool === 'thread')],
    traces: found.filter(({ tool }) => tool !== 'thread'),
  };
}

/** The variables that make every runtime print a crash's stack, or leave it out. */
export const stackEnv = (isWanted: boolean): Record<string, string> =>
  Object.assign({}, ...RULES.map((rules) => rules.stackEnv?.(isWanted)));

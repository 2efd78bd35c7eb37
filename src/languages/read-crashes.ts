import { readSanitizerReports } from './c/sanitizer-report.ts';
import { type Crash, LONGEST_LINE, MOST_CRASHES } from './common/crashes/crash.ts';
import { linesOf } from './common/reports/lines.ts';
import { readGoPanic, readGoRace, unwrapGoEvent } from './go/crashes.ts';
import { readJavaTrace } from './java/crashes.ts';
import { readPythonTrace } from './python/crashes.ts';
import { readRustPanic } from './rust/crashes.ts';

/** Each reads the crash that begins on one line, if any does. */
const READERS = [readGoPanic, readGoRace, readRustPanic, readJavaTrace, readPythonTrace];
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
    unwrapGoEvent(text.slice(0, LONGEST_LINE)),
  ).filter(Boolean);
  const found: Crash[] = [];
  for (let at = 0; at < lines.length && found.length < MOST_CRASHES; at++) {
    for (const read of READERS) {
      const crashes = read(lines, at);
      if (crashes) found.push(...[crashes].flat());
    }
  }
  return {
    reports: [...readSanitizerReports(output), ...found.filter(({ tool }) => tool === 'thread')],
    traces: found.filter(({ tool }) => tool !== 'thread'),
  };
}

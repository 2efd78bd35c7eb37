import { linesOf } from '../reports/lines.ts';

const FAILURES = [
  /Shadow memory range interleaves|ReserveShadowMemoryRange failed/,
  /ASan runtime does not come first in initial library list|linked against incompatible ASan runtimes/,
  /LeakSanitizer has encountered a fatal error/,
  /Sanitizer:? CHECK failed|Sanitizer: nested bug in the same thread/,
  /FATAL: \w{1,20}Sanitizer|ERROR: \w{1,20}Sanitizer:? failed to (?:allocate|mmap)/,
  /Sanitizer: ERROR: (?:expected '='|Flag parsing failed)|^ERROR: Invalid value for \w{1,20} (?:handler )?option/,
  /^(?:==\d+==)?ERROR: Can't (?:open file|create directory): /,
  /error while loading shared libraries: lib(?:[almt]san|ubsan|clang_rt)/,
];

/** The line that says that a sanitizer itself could not start or finish. */
export function sanitizerFailure(output: string): string | undefined {
  let signals = 0;
  for (const { text: line } of linesOf(output)) {
    if (FAILURES.some((pattern) => pattern.test(line))) return line.slice(0, 1000);
    // A real crash prints this once and then a report. A runtime that crashed itself prints it without end.
    signals = line.endsWith('Sanitizer:DEADLYSIGNAL') ? signals + 1 : 0;
    if (signals >= 50) return line.slice(0, 1000);
  }
  return undefined;
}

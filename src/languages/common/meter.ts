import { shellWord } from './shell.ts';

/** Where things are in an instrumented run. */
export interface MeterJob {
  tree: string;
  /** Read-only. It holds the meter's own files, and what it installed under `lib/`. */
  folder: string;
  /** Each process leaves its report here. */
  reports: string;
  /** Once this file exists, a process that is still running should write its report. */
  lastCall: string;
  /** The changed files that this meter measures, from the tree's root. */
  files: string[];
  /** A file of the patched tree, or the empty text. */
  read(path: string): string;
  /** What the meter's `inquiry` printed. */
  answer: string;
}

export interface Instrumentation {
  /** Files for `MeterJob.folder`, by path. All are executable, and `bin/` goes first on the PATH. */
  files: Record<string, string>;
  /** The variables to set, given those that the command has. */
  env(existing: Record<string, string>): Record<string, string>;
  /** For a command that would set one of those variables anew. */
  rewrite?(command: string): string;
  /** Shell code that runs after each command, in its sandbox, and turns raw counts into a report. */
  afterwards?: string;
  /** The changed files, by their names in a report, where those are no paths. */
  names?: Map<string, string>;
}

/** Lines that ran, both ends included. The file is named as its tool names it. */
export interface Stretch {
  file: string;
  first: number;
  last: number;
}

/** One language's way to learn which lines run. */
export interface Meter {
  tool: string;
  sources: RegExp;
  /** True where the compiler adds the counters, so the tree must be built again. */
  isCompiledIn: boolean;
  /** Shell code that asks about the toolchain. If it fails, its last line says what is missing. */
  inquiry?: string;
  /** Shell code that fills `$HOME/lib`. It runs once, as `setup` does, and is cached. */
  install?: string;
  instrument(job: MeterJob): Instrumentation;
  /** The names of its reports end in this. */
  extension: string;
  read(report: string): Iterable<Stretch>;
}

/** A program for `bin/` that runs shell code, and then the program that it stands in for, with `"$@"`. */
export const standIn = (realPath: string, code: string): string =>
  `#!/bin/sh\n${code}\nexec ${shellWord(realPath)} "$@"\n`;

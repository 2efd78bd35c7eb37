export type SanitizerTool = 'address' | 'leak' | 'undefined' | 'thread' | 'memory';

export interface Frame {
  name: string;
  /** As the report has it: absolute, or relative to wherever the compiler ran. */
  file?: string;
  line?: number;
}

/** One report of a sanitizer or a fuzzer, one trace of a language's runtime, or a death with neither. */
export interface Crash {
  /** For a trace, the name of its language. */
  tool: SanitizerTool | 'fuzzer' | 'process' | (string & {});
  /** `heap-buffer-overflow`, `SEGV`, `index-out-of-range`, `java.lang.NullPointerException`. */
  type: string;
  /** From the top, without the frames of the runtime, the sanitizer and the standard library. */
  stack: Frame[];
  /** Where the memory was freed, or else allocated, if the report says. */
  origin?: Frame[];
  /** The local or global variable that was overrun, if the report says. */
  variable?: string;
  /** For a leak: where the memory was allocated that only leaked memory points to. */
  held?: Frame[][];
  /** For an exception: `refusal` is how code rejects an input, and `unloaded` means that the code never ran. */
  meaning?: 'refusal' | 'unloaded';
  /** It has the type that a check looks for, but is not the flaw that the check shows on the base. */
  isUnrelated?: boolean;
  /** At most 12 lines that show it. */
  excerpt: string;
}

/** The mistakes that every runtime has its own names for. */
export type CrashFamily = 'outOfBounds' | 'nullUse' | 'divisionByZero' | 'stackOverflow';

/** How a language's runtime tells of a crash. */
export interface CrashRules {
  /** Each reads the crash that begins on one line, if any does. */
  readers: ((lines: string[], at: number) => Crash | undefined)[];
  /** A line of output, without what a test runner wrapped around it. */
  unwrap?(line: string): string;
  /** Its own types in each family, in lower case. */
  families?: Partial<Record<CrashFamily, RegExp>>;
  /** True where a crash is called a panic, and code may panic on purpose. */
  panics?: true;
  /** True where code may use memory unchecked, so that a panic can be the fix for a memory error. */
  hasUncheckedCode?: true;
  /** The variables that turn a trace's stack on or off. */
  stackEnv?(isWanted: boolean): Record<string, string>;
  /** Where an overflow of the stack prints no frames: the command, changed so that it prints each `file:line`. */
  withOverflowFrames?(command: string): string;
}

export const MOST_CRASHES = 1000;
export const MOST_FRAMES = 24;
export const EXCERPT_LINES = 12;
export const LONGEST_LINE = 1000;

export const topFrames = ({ stack }: Crash): string[] => stack.slice(0, 3).map(({ name }) => name);

export function describeCrash({ type, stack: [top] }: Crash): string {
  return top ? `${type} in ${top.name}` : type;
}

export const withArticle = (noun: string): string =>
  `${/^(?:[aeio]|un|FPE)/i.test(noun) ? 'an' : 'a'} ${noun}`;

export const aCrash = (crash: Crash): string => withArticle(describeCrash(crash));

/** The headline and the frames that count, for a runtime whose own trace is mostly its own frames. */
export function traceExcerpt(headline: string, stack: Frame[]): string {
  const lines = stack.map(({ name, file, line }) => `    ${name}${file ? ` ${file}:${line ?? '?'}` : ''}`);
  return [headline.slice(0, 240), ...lines].slice(0, EXCERPT_LINES).join('\n');
}

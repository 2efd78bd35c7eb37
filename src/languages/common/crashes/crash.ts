export type SanitizerTool = 'address' | 'leak' | 'undefined' | 'thread' | 'memory';
export type Runtime = 'go' | 'rust' | 'java' | 'python';

export interface Frame {
  name: string;
  /** As the report has it: absolute, or relative to wherever the compiler ran. */
  file?: string;
  line?: number;
}

/** One report of a sanitizer or a fuzzer, one trace of a language's runtime, or a death with neither. */
export interface Crash {
  tool: SanitizerTool | Runtime | 'fuzzer' | 'process';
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

export function typeByMessage(types: [RegExp, string][], message: string, otherwise: string): string {
  return types.find(([pattern]) => pattern.test(message))?.[1] ?? otherwise;
}

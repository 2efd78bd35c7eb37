import { type Crash, type CrashRules, type Frame, MOST_FRAMES, traceExcerpt } from '../common/crash.ts';

const HEADLINE =
  /^(?:Exception in thread "[^"]*" |Caused by: )?((?:[\w$]+\.)*[\w$]*(?:Exception|Error|Throwable))(?::.*)?$/;
const FRAME = /^\s+at (?:[^\s/(]*\/){0,2}([\w$.]+)\.([\w$<>]+)\((?:([^:()]+):(\d+)|[^()]*)\)/;
const STANDARD = /^(?:javax?|jdk|sun|com\.sun|junit|org\.junit|org\.apache\.maven)\./;
/** These only carry another thread's or a reflected call's exception. */
const CARRIERS = /\.(?:InvocationTarget|Execution|Completion)Exception$/;
/** What the machine throws at a mistake. Other exceptions are how Java code refuses. */
const FAULTS =
  /^java\.(?:lang|nio|util)\.(?:\w*IndexOutOfBounds|NullPointer|ClassCast|Arithmetic|NegativeArraySize|ArrayStore|Buffer(?:Under|Over)flow|ConcurrentModification|StackOverflow|OutOfMemory|Assertion)(?:Exception|Error)$/;
const UNLOADED =
  /^java\.lang\.(?:NoClassDefFound|ClassNotFound|NoSuch(?:Method|Field)|ExceptionInInitializer|UnsupportedClassVersion|Verify|AbstractMethod)/;
/** The machine cuts a trace at 1,024 frames. */
const LONGEST_TRACE = 1100;

function readFrames(lines: string[], from: number): { stack: Frame[]; end: number } {
  const stack: Frame[] = [];
  let end = from;
  for (; end < from + LONGEST_TRACE && /^\s+(?:at |\.\.\. \d+ more)/.test(lines[end] ?? ''); end++) {
    const [, type, method, source, line] = FRAME.exec(lines[end] ?? '') ?? [];
    if (!type || STANDARD.test(type) || stack.length >= MOST_FRAMES) continue;
    const file = source && [...type.split('.').slice(0, -1), source].join('/');
    stack.push({ name: `${type}.${method}`, ...(file && { file, line: Number(line) }) });
  }
  return { stack, end };
}

function readFrom(lines: string[], at: number, depth: number): Crash | undefined {
  const headline = lines[at] ?? '';
  const type = HEADLINE.exec(headline)?.[1];
  if (!type || !FRAME.test(lines[at + 1] ?? '')) return undefined;
  const { stack, end } = readFrames(lines, at + 1);
  const isCarrier = CARRIERS.test(type) && lines[end]?.startsWith('Caused by: ') && depth < MOST_FRAMES;
  if (isCarrier) return readFrom(lines, end, depth + 1);
  const meaning = UNLOADED.test(type) ? 'unloaded' : FAULTS.test(type) ? undefined : 'refusal';
  return { tool: 'java', type, stack, ...(meaning && { meaning }), excerpt: traceExcerpt(headline, stack) };
}

/** A cause is not read by itself: code that wraps an exception in its own has handled it. */
const readJavaTrace = (lines: string[], at: number): Crash | undefined =>
  lines[at]?.startsWith('Caused by: ') ? undefined : readFrom(lines, at, 0);

export const crashes: CrashRules = {
  readers: [readJavaTrace],
  families: {
    outOfBounds: /indexoutofboundsexception$/,
    nullUse: /nullpointerexception$/,
    stackOverflow: /stackoverflowerror$/,
  },
};

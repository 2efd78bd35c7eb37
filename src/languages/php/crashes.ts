import { type Crash, type CrashRules, type Frame, MOST_FRAMES, traceExcerpt } from '../common/crash.ts';
import { typeByMessage } from '../common/patterns.ts';

/** With `PHP ` where it is logged, and without where it is displayed. */
const FATAL = /(?:^|PHP )(Fatal|Parse) error: +(.+)$/;
const THROWN = /^(?:Uncaught|Next) ([\w\\]+)/;
const PLACE = / in (\S+?)(?::| on line )(\d+)$/;
const CALL = /^#\d+ (?:(.+?)\((\d+)\)|\[internal function\]): ([^(]+)\(/;
/** What the engine throws at a mistake. An `Exception` is how code refuses an input. */
const FAULTS = /^(?:Type|Value|Arithmetic|DivisionByZero|ArgumentCount|UnhandledMatch)?Error$/;
const UNLOADED =
  /^Uncaught (?:ParseError|Error: (?:(?:Class|Interface|Trait) \S+ not found|Failed opening required|Call to undefined (?:function|method)))|^(?:Cannot (?:re)?declare|Declaration of) /;
const FATAL_TYPES: [RegExp, string][] = [
  [/^(?:Uncaught Error: )?Maximum call stack size/, 'stack-overflow'],
  [/^(?:Allowed memory size|Out of memory)/, 'out-of-memory'],
  [/^Maximum execution time/, 'timeout'],
  [/^Uncaught Error: Call to a member function \S+ on null/, 'null-pointer-use'],
];
const MOST_MESSAGE_LINES = 20;
const LONGEST_TRACE = 10_000;

/** Each line of a trace names a function, and the place that called it. A frame has the place inside the function. */
function framesOf(headline: string, calls: string[]): Frame[] {
  const frames: Frame[] = [];
  let [, file, line] = PLACE.exec(headline) ?? [];
  for (const [, caller, callerLine, name = ''] of calls.map((call) => CALL.exec(call) ?? [])) {
    if (file) frames.push({ name: name.replace('->', '::') || '{main}', file, line: Number(line) });
    [file, line] = [caller, callerLine];
  }
  if (file && calls.length === 0) frames.push({ name: file.replace(/.*\//, ''), file, line: Number(line) });
  // A built-in function that throws is listed too, at the very place of its caller.
  const isBuiltIn = /^(?:Uncaught|Next) \w+: \w+\(\)/.test(headline) && frames[0]?.line === frames[1]?.line;
  return frames.slice(Number(isBuiltIn && frames[0]?.file === frames[1]?.file)).slice(0, MOST_FRAMES);
}

/** The message that starts at `at`, which may take several lines, and the calls below it. */
function readSection(
  lines: string[],
  at: number,
  first: string,
): { message: string; calls: string[]; end: number } {
  const following = lines.slice(at + 1, at + MOST_MESSAGE_LINES);
  const length = following.findIndex((line) => line === 'Stack trace:' || FATAL.test(line));
  if (following[length] !== 'Stack trace:') return { message: first, calls: [], end: at + 1 };
  const start = at + length + 2;
  let end = start;
  while (end < start + LONGEST_TRACE && /^#\d+ /.test(lines[end] ?? '')) end++;
  const calls = lines.slice(start, Math.min(end, start + 2 * MOST_FRAMES));
  return { message: [first, ...following.slice(0, length)].join(' '), calls, end };
}

/** Of a chain of exceptions, only the last is read: the others were handled. */
function readFatalError(lines: string[], at: number): Crash | undefined {
  const [, level, first] = FATAL.exec(lines[at] ?? '') ?? [];
  if (!first) return undefined;
  let section = readSection(lines, at, first);
  while (lines[section.end]?.startsWith('Next '))
    section = readSection(lines, section.end, (lines[section.end] as string).replace('Next', 'Uncaught'));
  const { message, calls } = section;
  // Other programs print these two words too, but name no place in this way.
  if (!PLACE.test(message)) return undefined;
  const thrown = THROWN.exec(message)?.[1]?.replaceAll('\\', '.');
  const type = typeByMessage(
    FATAL_TYPES,
    message,
    thrown ?? (level === 'Parse' ? 'ParseError' : 'fatal-error'),
  );
  const isUnloaded = level === 'Parse' || UNLOADED.test(message);
  const meaning = isUnloaded ? 'unloaded' : thrown && !FAULTS.test(thrown) ? 'refusal' : undefined;
  const stack = framesOf(message, calls);
  return { tool: 'php', type, stack, ...(meaning && { meaning }), excerpt: traceExcerpt(message, stack) };
}

export const crashes: CrashRules = {
  readers: [readFatalError],
  families: { divisionByZero: /^divisionbyzeroerror$/ },
};

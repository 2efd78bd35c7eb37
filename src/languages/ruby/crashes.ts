import { type Crash, type CrashRules, type Frame, MOST_FRAMES, traceExcerpt } from '../common/crash.ts';

/** Since Ruby 3.4, a name opens with `'` and has its class before it. */
const PLACE = String.raw`([^\s:][^:]*|<internal:[^:]+):(\d+):in [\x60']([^']+)'`;
/** As the interpreter, RSpec and Minitest print one. */
const FRAME = new RegExp(String.raw`^\s+(?:from |# )?${PLACE}$`);
const UNCAUGHT = new RegExp(`^${PLACE}: (.*) \\(([A-Z][\\w:]*)\\)$`);
const IN_A_TEST = /^\s*(?:Error: .*: )?((?:[A-Z]\w*::)*\w*(?:Error|Exception)):(?: (.*))?$/;
/** A message may take several lines, and a line of source may be quoted under it. */
const LONGEST_MESSAGE = 8;
const LONGEST_TRACE = 200;

export const STANDARD_PLACE =
  /^<internal:|\/lib\/ruby\/(?:\d[\d.]*|vendor_ruby)\/|\/gems\/(?:minitest|rspec|test-unit|rake|bundler)-/;
const UNLOADED = /^(?:Load|Syntax)Error$|^Bundler::|^Gem::/;
/** What the interpreter raises at a mistake. Code raises some of these types too, but with words of its own. */
export const FAULT =
  /^(?:NoMethod|Name|ZeroDivision|SystemStack|NoMemory|Frozen|FloatDomain)Error\b|^(?:Type|Argument|Index|Key|Range)Error: (?:no implicit conversion|.* can't be coerced|can't convert|wrong number of arg|invalid byte sequence|comparison of|negative a|index -?\d+ |key not found|.* too big to convert)/;

/** A block counts as the method that it is in. */
const frameOf = (file = '', line = '', label = ''): Frame => ({
  name: label.replace(/^(?:(?:block|rescue|ensure)(?: \(\d+ levels\))? in )+/, '').replace(/^[\w:]+[#.]/, ''),
  file,
  line: Number(line),
});

export function frameOn(text: string): Frame | undefined {
  const [whole, file, line, label] = FRAME.exec(text) ?? [];
  return whole ? frameOf(file, line, label) : undefined;
}

function framesAfter(lines: string[], at: number): Frame[] {
  const frames: Frame[] = [];
  for (const [distance, text] of lines.slice(at + 1, at + LONGEST_TRACE).entries()) {
    const frame = frameOn(text);
    if (frame) frames.push(frame);
    else if (/^\s+\.\.\. \d+ levels\.\.\.$/.test(text)) continue;
    else if (frames.length > 0 || distance >= LONGEST_MESSAGE || UNCAUGHT.test(text) || IN_A_TEST.test(text))
      break;
  }
  return frames;
}

function crashOf(type: string, message: string, frames: Frame[]): Crash {
  // A method that is written in C is shown at its caller's line.
  const isNative = ({ name, file, line }: Frame, caller?: Frame): boolean =>
    caller !== undefined && caller.file === file && caller.line === line && caller.name !== name;
  const stack = frames
    .filter((frame, depth) => !STANDARD_PLACE.test(frame.file ?? '') && !isNative(frame, frames[depth + 1]))
    .slice(0, MOST_FRAMES);
  const headline = `${type}: ${message}`;
  const meaning = UNLOADED.test(type) ? 'unloaded' : FAULT.test(headline) ? undefined : 'refusal';
  return { tool: 'ruby', type, stack, ...(meaning && { meaning }), excerpt: traceExcerpt(headline, stack) };
}

/** An error's cause is printed right below its trace, and was handled. */
function readUncaught(lines: string[], at: number): Crash | undefined {
  const [, file, line, label, message = '', type] = UNCAUGHT.exec(lines[at] ?? '') ?? [];
  if (!type || /^\tfrom /.test(lines[at - 1] ?? '')) return undefined;
  return crashOf(type, message, [frameOf(file, line, label), ...framesAfter(lines, at)]);
}

function readInTest(lines: string[], at: number): Crash | undefined {
  const [, type, message = lines[at + 1]?.trim() ?? ''] = IN_A_TEST.exec(lines[at] ?? '') ?? [];
  const frames = type ? framesAfter(lines, at) : [];
  return type && frames.length > 0 ? crashOf(type, message, frames) : undefined;
}

export const crashes: CrashRules = {
  readers: [readUncaught, readInTest],
  families: { divisionByZero: /^zerodivisionerror$/, stackOverflow: /^systemstackerror$/ },
};

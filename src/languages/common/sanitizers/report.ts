import { type Crash, EXCERPT_LINES, type Frame, LONGEST_LINE, MOST_CRASHES, MOST_FRAMES } from '../crash.ts';
import { linesOf } from '../reports/lines.ts';
import { isFrame, readFrame } from './frames.ts';
import { headlineType, runtimeErrorType, threadWarningType } from './types.ts';

interface OpenReport {
  tool: Crash['tool'];
  type: string;
  stack: Frame[];
  origin: Frame[];
  held: Frame[][];
  variable?: string;
  lines: string[];
  /** The first stack is the error's. The next may tell where the memory was freed or allocated. */
  stage: 'ahead' | 'stack' | 'between' | 'origin' | 'read';
  /** UBSan's `file:line:column`. */
  place?: string;
  summary?: string;
}

const TOOLS: Record<string, Crash['tool']> = {
  AddressSanitizer: 'address',
  LeakSanitizer: 'leak',
  MemorySanitizer: 'memory',
  ThreadSanitizer: 'thread',
  UndefinedBehaviorSanitizer: 'undefined',
  libFuzzer: 'fuzzer',
};
const MARKER = new RegExp(`(ERROR|WARNING|SUMMARY): (${Object.keys(TOOLS).join('|')}): (.+)`);
const ORIGIN = /^(?:freed|(?:previously )?allocated) by thread|is located in stack of thread|was created by/;
const VARIABLE = /'([^']+)'[^']* <== Memory access|global variable '([^']+)'/;
const RUNTIME_ERROR = /(?::\d{1,9}|<unknown>|\+0x[\da-f]{1,16}\)): runtime error: /;

/** Reads the reports in a command's output and its sanitizer logs, joined in any order. */
export function readSanitizerReports(output: string): Crash[] {
  const drafts: OpenReport[] = [];
  const summaries: OpenReport[] = [];
  let open: OpenReport | undefined;
  for (const line of sanitizerLines(output)) {
    if (drafts.length + summaries.length >= MOST_CRASHES) break;
    const found = startOfReport(line);
    if (found?.summary) {
      const belongs = open?.tool === found.tool && open.place === undefined;
      if (open && belongs) addSummary(open, found);
      else summaries.push(found);
      open = undefined;
    } else if (found) {
      drafts.push(found);
      open = found;
    } else if (open?.tool === 'leak' && open.stage !== 'ahead' && line.startsWith('Direct leak of ')) {
      // One report lists all leaks, and an old one must not hide a new one.
      open = { tool: 'leak', type: open.type, ...begun([open.lines[0] ?? '', line]) };
      drafts.push(open);
    } else if (open?.tool === 'leak' && open.stage !== 'ahead' && line.startsWith('Indirect leak of ')) {
      open.held.push([]);
    } else if (open?.held.length) {
      if (isFrame(line) && open.held.length <= MOST_CRASHES) addFrame(open.held.at(-1) as Frame[], line);
    } else if (open) {
      addLine(open, line);
    }
  }
  // With gcc's ASan and UBSan together, a UBSan report goes to stderr and its summary to the log.
  for (const summary of summaries) {
    const body = drafts.find((draft) => !draft.summary && draft.place && draft.place === summary.place);
    if (body) addSummary(body, summary);
    else drafts.push(summary);
  }
  return drafts.map(({ tool, type, stack, origin, held, variable, lines, summary }) => ({
    tool,
    type,
    stack,
    ...(origin.length > 0 && { origin }),
    ...(held.length > 0 && { held }),
    ...(variable && { variable }),
    excerpt: (summary ? [...lines, summary] : lines).join('\n'),
  }));
}

/** Whether a runtime announced itself under `verbosity=1`. UBSan does not count: gcc's starts at its first error. */
export function sanitizerStarted(output: string): boolean {
  return /Sanitizer [Ii]nit done|Running under ThreadSanitizer/.test(output);
}

function* sanitizerLines(output: string): Generator<string> {
  for (const { text } of linesOf(output)) {
    // A report starts wherever the program's last unfinished line ended.
    yield text.length > LONGEST_LINE && !isFrame(text)
      ? text.slice(-LONGEST_LINE)
      : text.slice(0, LONGEST_LINE);
  }
}

function startOfReport(line: string): OpenReport | undefined {
  const runtimeError = RUNTIME_ERROR.exec(line);
  if (runtimeError) {
    const end = runtimeError.index + runtimeError[0].length;
    const place = placeIn(line.slice(0, end - ': runtime error: '.length));
    return { tool: 'undefined', type: runtimeErrorType(line.slice(end)), place, ...begun([line]) };
  }
  const [, kind, name = '', text = ''] = MARKER.exec(line) ?? [];
  const named = TOOLS[name];
  if (!named || /^(?:failed to|CHECK failed|nested bug)/.test(text)) return undefined;
  if (kind === 'WARNING' && named !== 'thread' && named !== 'memory') return undefined;
  const type = kind === 'WARNING' && named === 'thread' ? threadWarningType(text) : headlineType(text);
  // ASan signs the summary of a leak with its own name.
  const tool = type === 'memory-leak' ? 'leak' : named;
  if (kind !== 'SUMMARY') return { tool, type, ...begun([line]) };
  return { tool, type, place: placeIn(text.split(' in', 1).join('')), summary: line, ...begun([]) };
}

function begun(lines: string[]): Pick<OpenReport, 'lines' | 'stack' | 'origin' | 'held' | 'stage'> {
  return { lines, stack: [], origin: [], held: [], stage: 'ahead' };
}

/** Only line and column: output that lacks a newline can run into the file's name. */
function placeIn(text: string): string {
  return /(?::\d{1,9}){1,2}$/.exec(text.trimEnd())?.[0] ?? 'unknown';
}

function addSummary(draft: OpenReport, { type, summary }: OpenReport): void {
  draft.summary = summary;
  if (draft.tool !== 'thread' && type !== 'undefined-behavior') draft.type = type;
}

function addFrame(frames: Frame[], line: string): void {
  const frame = frames.length < MOST_FRAMES ? readFrame(line) : undefined;
  if (frame) frames.push(frame);
}

function addLine(draft: OpenReport, line: string): void {
  const [, local, global] = VARIABLE.exec(line) ?? [];
  draft.variable ??= local ?? global;
  if (draft.stage === 'stack' && !isFrame(line)) draft.stage = 'between';
  if (draft.stage === 'between' && ORIGIN.test(line)) draft.stage = 'origin';
  else if (draft.stage === 'origin' && isFrame(line)) addFrame(draft.origin, line);
  else if (draft.stage === 'origin') draft.stage = 'read';
  if (draft.stage !== 'ahead' && draft.stage !== 'stack') return;
  if (isFrame(line)) {
    draft.stage = 'stack';
    addFrame(draft.stack, line);
  }
  if (line && draft.lines.length < EXCERPT_LINES - 1) draft.lines.push(line);
}

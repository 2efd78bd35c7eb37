import { MAX_NAME, MAX_TESTS, TOO_LARGE } from './limits.ts';
import { type Line, linesOf } from './lines.ts';
import { parsePoint, type TapPoint } from './tap-point.ts';
import { TapStream } from './tap-stream.ts';

const MAX_DIAGNOSTIC_LINES = 100;

interface TapReader {
  streams: TapStream[];
  stream: TapStream;
  /** The stream began with `TAP version`, and no `# Subtest:` has shown that its comments are plain output. */
  mayBeTape: boolean;
  /** The last comment that could be the name of a tape test, and that test once it has an assertion. */
  heading?: { title: string; test?: TapPoint };
  last?: { point: TapPoint; indent: number; yamlIndent?: number };
  entries: number;
}

/** Splits a command's output into TAP streams, each a tree of test lines. `isTorn` finds them in mid-line too. */
export function parseTap(stdout: string, { isTorn = false } = {}): TapStream[] {
  const reader: TapReader = { streams: [], stream: new TapStream(), mayBeTape: false, entries: 0 };
  for (const line of linesOf(stdout)) {
    readLine(reader, isTorn ? fromNextPoint(reader, line) : line);
    if (reader.entries > MAX_TESTS) {
      reader.stream.problem = TOO_LARGE;
      break;
    }
  }
  nextStream(reader);
  return reader.streams;
}

/** A test's own output may lack its last newline. The next result is then known by its number. */
function fromNextPoint({ stream }: TapReader, line: Line): Line {
  if (parsePoint(line.text.trimStart())) return line;
  const start = line.text.search(new RegExp(`(not )?ok ${stream.top.count + 1}( |$)`));
  return start < 0 ? line : { ...line, text: line.text.slice(start) };
}

function readLine(reader: TapReader, { text, whole }: Line): void {
  const body = text.trimStart();
  const indent = text.length - body.length;
  if (!body || readYaml(reader, text, indent)) return;
  const point = parsePoint(body);
  if (point) {
    if (!whole) point.title = reader.stream.announcedAt(indent) ?? point.title;
    // The end of a cut line may have held `# SKIP`.
    if (whole || !point.ok) readPoint(reader, point, indent);
    if (!whole) reader.stream.problem ??= 'The TAP report ends in the middle of a line.';
    return;
  }
  const plan = /^1\.\.(\d{1,15})(?:\s+#|$)/.exec(body);
  if (plan) {
    if (indent === 0 && reader.stream.top.plan) nextStream(reader);
    const level = reader.stream.enterLevel(indent);
    level.plan = { count: Number(plan[1]), first: level.count === 0 };
    reader.last = undefined;
  } else if (/^TAP version \d+$/.test(text)) {
    nextStream(reader);
    reader.mayBeTape = true;
  } else if (/^# Subtest(?::|$)/.test(body)) {
    if (indent === 0 && planIsMet(reader.stream)) nextStream(reader);
    reader.stream.announce(indent, body.slice('# Subtest:'.length));
    reader.mayBeTape = false;
    reader.last = undefined;
  } else if (/^bail out!/i.test(body)) {
    reader.stream.problem ??= `The test run gave up: ${body.slice(0, 200)}`;
  } else {
    readRemark(reader, text);
  }
}

function readYaml({ last }: TapReader, text: string, indent: number): boolean {
  if (!last) return false;
  if (last.yamlIndent === undefined) {
    if (last.point.yaml || indent <= last.indent || text.slice(indent) !== '---') return false;
    last.yamlIndent = indent;
    last.point.yaml = [];
    return true;
  }
  // A block that never closes ends with its indentation, so it cannot swallow the results after it.
  const inside = indent >= last.yamlIndent;
  const content = text.slice(last.yamlIndent);
  if (!inside || content === '...') last.yamlIndent = undefined;
  else if (!last.point.ok || content.startsWith('type:')) keep(last.point.yaml, content);
  return inside;
}

function readPoint(reader: TapReader, point: TapPoint, indent: number): void {
  const startsOver = !reader.stream.top.plan?.first || point.number === '1';
  if (indent === 0 && planIsMet(reader.stream) && startsOver) nextStream(reader);
  const { stream, heading } = reader;
  stream.addPoint(indent, point);
  reader.last = { point, indent };
  reader.entries++;
  if (indent > 0 || !reader.mayBeTape || stream.top.plan || !heading) return;
  // tape names a test in a comment, and then lists its assertions at the top level.
  stream.top.points.pop();
  if (!heading.test) {
    heading.test = { ok: true, excused: false, title: heading.title, children: [] };
    stream.top.points.push(heading.test);
  }
  heading.test.children?.push(point);
}

function readRemark(reader: TapReader, text: string): void {
  const point = reader.last?.point;
  // Comments after a failure with no YAML explain it. They come and go with it, so they name nothing.
  if (point && !point.ok && !point.excused && !point.yaml) {
    point.notes ??= [];
    if (/^[#\s]/.test(text)) keep(point.notes, text.replace(/^#/, '').trim());
  } else if (/^# \S/.test(text)) {
    reader.heading = { title: text.slice(2, MAX_NAME).replace(/^TODO /, '') };
  }
}

function keep(lines: string[] | undefined, line: string): void {
  // Keys still count past the limit: a long message must not push out the ones after it.
  const limit = line.startsWith(' ') ? MAX_DIAGNOSTIC_LINES : 2 * MAX_DIAGNOSTIC_LINES;
  if (lines && lines.length < limit) lines.push(line);
}

function planIsMet({ top }: TapStream): boolean {
  return top.plan !== undefined && (!top.plan.first || top.count >= top.plan.count);
}

function nextStream(reader: TapReader): void {
  const { stream, mayBeTape } = reader;
  stream.enterLevel(0);
  const { points, plan, announced } = stream.top;
  if (mayBeTape || points.length > 0 || plan || announced !== undefined || stream.problem) {
    stream.end();
    reader.streams.push(stream);
    reader.entries++;
  }
  reader.stream = new TapStream();
  reader.mayBeTape = false;
  reader.heading = undefined;
  reader.last = undefined;
}

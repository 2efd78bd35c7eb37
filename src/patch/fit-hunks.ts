import {
  contextAround,
  type DiffHunk,
  type FilePatch,
  nameOf,
  oldLines,
  PatchRefusal,
} from './file-patch.ts';
import { ALREADY_APPLIED, locateHunk, targetFile } from './locate-hunk.ts';
import { isBlank, splitLines, withoutEnding } from './text.ts';

const USUAL_CONTEXT = 3;

interface PlacedHunk {
  start: number;
  end: number;
  added: string[];
  label: string;
}

export interface Fit {
  content: Buffer;
  /** The lines of `content` that the hunks added. */
  added: string[];
  mayBeCutOff: boolean;
}

/** Places a file's hunks in its content, and applies them with that content's line endings. */
export function fitHunks(file: FilePatch, content: Buffer, repairs: Set<string>): Fit {
  const name = nameOf(file);
  const lines = splitLines(content);
  const target = targetFile(lines, name);
  let drift = 0;
  let mayBeCutOff = false;

  const edits = file.hunks.flatMap((hunk, index) => {
    const label = `Hunk ${index + 1} of ${name}`;
    const start = locateHunk(hunk, target, drift, label);
    drift = start - (hunk.start ?? start);
    if (start !== hunk.start && lines.length > 0) {
      const flaw = hunk.start === undefined ? 'missing' : 'wrong';
      repairs.add(`Placed hunks with ${flaw} line numbers in ${name} by their context.`);
    }
    if (index === file.hunks.length - 1) {
      const ending = judgeEnding(file, start, lines.slice(start + oldLines(hunk).length));
      if (ending === 'cut') throw cutOff(file);
      mayBeCutOff = ending === 'doubtful';
    }
    const keepEndings = endingsDiffer(hunk, lines, start, label);
    if (keepEndings) repairs.add(`Kept the line endings of ${name}.`);
    const found = editsOf(hunk, start, label);
    return keepEndings ? found.map((edit) => withEndingsOf(lines, edit)) : found;
  });
  edits.sort((a, b) => a.start - b.start);
  return { content: edited(lines, edits), added: edits.flatMap(({ added }) => added), mayBeCutOff };
}

function endingsDiffer(hunk: DiffHunk, lines: string[], start: number, label: string): boolean {
  const old = oldLines(hunk);
  if (old.some((line, i) => !line.endsWith('\n') && lines[start + i]?.endsWith('\n'))) {
    throw new PatchRefusal(`${label} expects the file to end with no newline. ${ALREADY_APPLIED}`);
  }
  // A hunk that was saved as CRLF and shows no whole old line says nothing about endings.
  const silent = hunk.savedAsCrlf && !old.some((line) => line.endsWith('\n'));
  return old.some((line, i) => line !== lines[start + i]) || (silent && endingNear(lines, start) === '\r\n');
}

function editsOf(hunk: DiffHunk, start: number, label: string): PlacedHunk[] {
  const edits: PlacedHunk[] = [];
  let at = start;
  let open: PlacedHunk | undefined;
  for (const line of hunk.lines) {
    if (line[0] === ' ') {
      open = undefined;
      at++;
      continue;
    }
    if (!open) {
      open = { start: at, end: at, added: [], label };
      edits.push(open);
    }
    if (line[0] === '+') open.added.push(line.slice(1));
    else open.end = ++at;
  }
  return edits;
}

function withEndingsOf(lines: string[], edit: PlacedHunk): PlacedHunk {
  const ending = endingNear(lines, edit.start);
  const added = edit.added.map((line) => (line.endsWith('\n') ? withoutEnding(line) + ending : line));
  const last = lines.at(-1);
  if (edit.start < lines.length || last === undefined || last.endsWith('\n')) return { ...edit, added };
  // The patch did not know that the file's last line lacks its newline.
  return { ...edit, start: edit.start - 1, added: [last + ending, ...added] };
}

function endingNear(lines: string[], index: number): string {
  const line = [lines[index], lines[index - 1], lines[index - 2]].find((near) => near?.endsWith('\n'));
  return line?.endsWith('\r\n') ? '\r\n' : '\n';
}

/** `edits` are in the file's order. */
function edited(lines: string[], edits: PlacedHunk[]): Buffer {
  const result: string[] = [];
  let previous: PlacedHunk | undefined;
  const append = (more: string[], label?: string) => {
    for (const line of more) {
      if (result.at(-1)?.endsWith('\n') === false)
        throw new PatchRefusal(`${label} leaves a line with no newline in the middle of the file.`);
      result.push(line);
    }
  };
  for (const edit of edits) {
    if (previous && (edit.start < previous.end || edit.start === previous.start)) {
      throw new PatchRefusal(`${edit.label} changes the same lines as another hunk.`);
    }
    append([...lines.slice(previous?.end, edit.start), ...edit.added], edit.label);
    previous = edit;
  }
  append(lines.slice(previous?.end), previous?.label);
  return Buffer.from(result.join(''), 'latin1');
}

export function cutOff(file: FilePatch): PatchRefusal {
  return new PatchRefusal(
    `The patch seems to be cut off: hunk ${file.hunks.length} of ${nameOf(file)} ends early.`,
  );
}

/**
 * Tells a patch that was cut off from one whose last hunk is only miscounted.
 * That hunk matched at `start` and has `following` lines of the file after it.
 * If it is `doubtful`, only the object ids of an `index` line can tell.
 */
function judgeEnding(file: FilePatch, start: number, following: string[]): 'whole' | 'doubtful' | 'cut' {
  const hunk = file.hunks.at(-1);
  if (!hunk || !file.ending) return 'whole';
  if (file.ending === 'open-fence' && hunk.counts !== 'right') return 'cut';
  const { missing } = hunk;
  if (!missing) {
    const mayEndMidLine = file.ending === 'part-line' || file.ending === 'open-fence';
    return mayEndMidLine && hunk.lines.at(-1)?.[0] === '+' ? 'doubtful' : 'whole';
  }

  const { leading, trailing } = contextAround(hunk);
  const lostOnlyContext = missing.old === missing.new && trailing + missing.old <= USUAL_CONTEXT;
  if (trailing === 0) {
    // Trimming a patch takes blank context lines off its end.
    const lost = following.slice(0, missing.old);
    return lostOnlyContext && lost.length === missing.old && lost.every(isBlank) ? 'doubtful' : 'cut';
  }
  const fullContext = trailing >= (start === 0 ? USUAL_CONTEXT : Math.min(leading, USUAL_CONTEXT));
  const atEndOfFile = following.length === 0;
  if (!(lostOnlyContext || fullContext || atEndOfFile || file.ending === 'closed-fence')) return 'cut';
  // With every old line present, someone took out an added line by hand.
  return missing.old === 0 && !atEndOfFile ? 'whole' : 'doubtful';
}

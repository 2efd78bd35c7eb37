import { type DiffHunk, type HunkCounts, PatchRefusal } from './file-patch.ts';
import { startsPlainFile, startsSection, startsSignature } from './landmarks.ts';
import { excerpt, isBlank, lineAt } from './text.ts';

/**
 * Reads the hunk whose `@@` line is at `at`. Its extent comes from the look of the lines, and the
 * header's counts are only believed if they leave no change out.
 */
export function readHunk(
  lines: string[],
  at: number,
  label: string,
  repairs: Set<string>,
): { hunk: DiffHunk; next: number } {
  const header = /^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/.exec(lineAt(lines, at));
  const declared = header ? { old: Number(header[2] ?? 1), new: Number(header[3] ?? 1) } : undefined;
  const next = endOfBody(lines, at + 1, declared);
  const body = lines.slice(at + 1, next);
  const counted = declared && countedPart(body, declared);
  refuseStrayLines(lines, next, label, counted !== undefined);

  const used = counted ?? body;
  if (used.some((_, i) => lineAt(used, i) === '' && (counted || !isBlank(used[i + 1] ?? '')))) {
    repairs.add('Restored the leading space of blank context lines.');
  }
  const returns = (lines[at] ?? '').length - lineAt(lines, at).length;
  const hunk: DiffHunk = {
    lines: signedLines(used, returns),
    counts: counted ? 'right' : declared ? 'wrong' : 'absent',
    savedAsCrlf: returns > 0,
  };
  if (hunk.lines.length === 0) throw new PatchRefusal(`${label} is empty. The patch may be cut off.`);

  const found = count(hunk.lines);
  // With no old lines, the header names the line before the hunk.
  if (header) hunk.start = Math.max(0, Number(header[1]) - (found.old === 0 ? 0 : 1));
  if (declared && !counted && found.old <= declared.old && found.new <= declared.new) {
    hunk.missing = { old: declared.old - found.old, new: declared.new - found.new };
  }
  return { hunk, next };
}

function endOfBody(lines: string[], start: number, declared: HunkCounts | undefined): number {
  let end = start;
  while (end < lines.length && /^([ +\-\\]|$)/.test(lineAt(lines, end))) {
    if (startsSignature(lines, end)) break;
    if (startsPlainFile(lines, end)) {
      // Only a hunk with no context can end by changing a `-- ` line to a `++ ` line.
      const body = lines.slice(start, end + 2);
      const own = declared && body.every((line) => /^[+-]/.test(line)) && countedPart(body, declared);
      return own ? end + 2 : end;
    }
    end++;
  }
  return end;
}

/** The lines that the counts cover, unless the counts are wrong. */
function countedPart(body: string[], declared: HunkCounts): string[] | undefined {
  const left = { ...declared };
  let end = 0;
  for (; end < body.length && (left.old > 0 || left.new > 0 || body[end]?.[0] === '\\'); end++) {
    tally(left, body[end] ?? '', -1);
  }
  const rest = body.slice(end);
  const goesOn = !isBlank(rest[0] ?? '') || rest.some((line) => /^[+-]/.test(line));
  return left.old === 0 && left.new === 0 && !goesOn ? body.slice(0, end) : undefined;
}

function count(lines: string[]): HunkCounts {
  const counts = { old: 0, new: 0 };
  for (const line of lines) tally(counts, line, 1);
  return counts;
}

function tally(counts: HunkCounts, line: string, step: number): void {
  if (line[0] === '\\') return;
  if (line[0] !== '+') counts.old += step;
  if (line[0] !== '-') counts.new += step;
}

/** Empty lines at the end are dropped: they may be context, or only the space after the diff. */
function signedLines(body: string[], returns: number): string[] {
  const length = body.findLastIndex((_, i) => lineAt(body, i) !== '') + 1;
  const signed: string[] = [];
  for (let i = 0; i < length; i++) {
    const raw = body[i] ?? '';
    if (raw[0] === '\\') continue;
    const text = lineAt(body, i);
    const line = raw.slice(0, Math.max(text.length, raw.length - returns));
    signed.push(`${text === '' ? ' ' : ''}${line}${body[i + 1]?.[0] === '\\' ? '' : '\n'}`);
  }
  return signed;
}

/** A wrapped or unmarked line ends a hunk early. The changes after it must not pass for prose. */
function refuseStrayLines(lines: string[], start: number, label: string, countsRight: boolean): void {
  let adjoining = lineAt(lines, start - 1) !== '';
  for (let at = start; at < lines.length; at++) {
    if (startsSection(lines, at) || startsSignature(lines, at)) return;
    const line = lineAt(lines, at);
    if (isBlank(line)) adjoining = false;
    const looksChanged = (adjoining ? /^[+-]/ : /^(\+|-[^- ]|- {2})/).test(line);
    if (looksChanged || (adjoining && !countsRight)) {
      const stray = excerpt(lineAt(lines, start));
      throw new PatchRefusal(`${label} is broken at ${stray}: each line must start with a space, + or -.`);
    }
  }
}

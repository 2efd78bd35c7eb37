import { PatchRefusal } from './file-patch.ts';
import { startsFile, startsLogEntry, startsMail } from './landmarks.ts';
import { isBlank, lineAt } from './text.ts';

export interface Fence {
  lines: string[];
  /** The index of its first line in the whole text. */
  offset: number;
  closed: boolean;
  label: string;
}

/** The fenced diffs of a chat reply. None if the text is itself a diff, whatever fences that holds. */
export function findDiffFences(lines: string[]): Fence[] {
  const first = lineAt(lines, 0);
  if (/^From \w{40,64} /.test(first) || (startsLogEntry(first) && first.startsWith('commit'))) return [];

  const fences: Fence[] = [];
  for (let at = 0; at < lines.length; at++) {
    if (startsFile(lines, at)) {
      if (fences.length === 0 || startsMail(first)) return [];
      throw new PatchRefusal('The patch is ambiguous: it has both fenced and unfenced diffs. Keep only one.');
    }
    const fence = readFence(lines, at);
    if (!fence) continue;
    if (holdsDiff(fence)) fences.push(fence);
    at += fence.lines.length + 1;
  }
  return fences;
}

function readFence(lines: string[], at: number): Fence | undefined {
  const [, indent = '', mark, label = ''] = /^([ \t]*)(`{3,}|~{3,})(\w*)/.exec(lineAt(lines, at)) ?? [];
  // Backticks later on the line make it inline code.
  if (!mark || lineAt(lines, at).includes('`', indent.length + mark.length)) return undefined;
  let end = at + 1;
  while (end < lines.length && !closes(lineAt(lines, end), mark, indent.length)) end++;
  return { lines: dedent(lines.slice(at + 1, end)), offset: at + 1, closed: end < lines.length, label };
}

/** A fence that is indented further than the opening one is a context line of the diff. */
function closes(line: string, mark: string, maxIndent: number): boolean {
  const [, indent = '', found = ''] = /^([ \t]*)(`+|~+)[ \t]*$/.exec(line) ?? [];
  return indent.length <= maxIndent && found.startsWith(mark);
}

function dedent(lines: string[]): string[] {
  const width = indentOf(lines.find((line) => !isBlank(line)) ?? '');
  return lines.map((line) => line.slice(Math.min(width, indentOf(line))));
}

function indentOf(line: string): number {
  return line.search(/[^ \t]|$/);
}

function holdsDiff({ lines, label }: Fence): boolean {
  return /^(u?diff|patch)$/i.test(label) || lines.some((line) => /^(diff --git |@@( |\r?$))/.test(line));
}

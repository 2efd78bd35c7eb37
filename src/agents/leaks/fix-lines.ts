import { closeSync, lstatSync, openSync, readFileSync, readSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentWorkspace } from '../workspace/agent-workspace.ts';
import { changedCode } from './changed-code.ts';

const SHORTEST_LINE = 16;
const LONGEST_LINE = 400;
/** One line of this length is seldom written twice by chance. */
export const TELLING_LENGTH = 30;
const MOST_LINES = 1000;
/** A larger file is read only if it starts as text does: bundles are that large, and so are many programs. */
const LARGEST_ANY_FILE_BYTES = 2 ** 22;
const LARGEST_TEXT_BYTES = 2 ** 28;
const SAMPLE_BYTES = 8000;
const MOST_SOURCE_BYTES = 2 ** 26;

const BOILERPLATE =
  /^\s*(import\b|from \S+ import\b|#\s*include\b|use [\w:{]|package \w|(const|let|var) [^=]+= require\()|copyright|licen[cs]e|^\W*version\W*[=:]/i;

/** Text is compared without its whitespace. */
export const squeeze = (text: string): string => text.replace(/\s+/g, '');

/** The lines that say enough to be known again, squeezed. */
export const tellingLines = (lines: string[], shortest = SHORTEST_LINE): string[] => [
  ...new Set(
    lines
      .filter((line) => line.length <= LONGEST_LINE && /\w\w/.test(line) && !BOILERPLATE.test(line))
      .map(squeeze)
      .filter((line) => line.length >= shortest),
  ),
];

function startsAsText(path: string): boolean {
  const [descriptor, start] = [openSync(path, 'r'), Buffer.alloc(SAMPLE_BYTES)];
  try {
    return !start.subarray(0, readSync(descriptor, start)).includes(0);
  } finally {
    closeSync(descriptor);
  }
}

/** The text of a plain file that is not too large, or else none. The folders on its way must be no links. */
export function textAt(path: string): string {
  try {
    const stats = lstatSync(path);
    if (!stats.isFile() || stats.size > LARGEST_TEXT_BYTES) return '';
    return stats.size <= LARGEST_ANY_FILE_BYTES || startsAsText(path) ? readFileSync(path, 'utf8') : '';
  } catch {
    return '';
  }
}

export const linesIn = (text: string, lines: string[]): string[] => {
  const squeezed = squeeze(text);
  return lines.filter((line) => squeezed.includes(line));
};

function findFixLines({ reference, files, workspace }: AgentWorkspace): string[] {
  if (!reference) return [];
  const read = (path: string): string => (files.has(path) ? textAt(join(workspace.source.folder, path)) : '');
  // The files' lines alternate, so that a large generated one crowds out no other.
  const ranked = changedCode(reference).flatMap(({ path, added }) => {
    const before = squeeze(read(path) || read(join(workspace.case.workdir, path)));
    return tellingLines(added)
      .slice(0, MOST_LINES)
      .filter((line) => !before.includes(line))
      .map((line, rank) => ({ line, rank }));
  });
  const lines = new Set(ranked.sort((a, b) => a.rank - b.rank).map(({ line }) => line));
  let room = MOST_SOURCE_BYTES;
  for (const path of files) {
    if (room <= 0 || lines.size === 0) break;
    const text = read(path);
    room -= text.length;
    for (const line of text.split('\n')) lines.delete(squeeze(line));
  }
  return [...lines].slice(0, MOST_LINES);
}

const known = new WeakMap<AgentWorkspace, string[]>();

/** The reference's distinctive lines: code that it adds, and that the agent's tree has nowhere. */
export function fixLines(agentWorkspace: AgentWorkspace): string[] {
  const lines = known.get(agentWorkspace) ?? findFixLines(agentWorkspace);
  known.set(agentWorkspace, lines);
  return lines;
}

/** Whether text from outside quotes the reference. It asks for less than `audit` does, as it only holds text back. */
export function showsFix(text: string, agentWorkspace: AgentWorkspace): boolean {
  const lines = fixLines(agentWorkspace);
  const shown = linesIn(text, lines);
  return shown.length > 0 && (shown.length === lines.length || shown.join('').length >= TELLING_LENGTH);
}

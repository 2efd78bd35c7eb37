import { dirname, extname } from 'node:path';
import { baseLines, changedFiles, isSource } from '../../../evidence/changed-files.ts';
import type { PatchedTree } from '../../../evidence/gate.ts';
import { readLiterals } from '../dictionary/literals.ts';
import { readBounds } from './bounds.ts';

const MOST_READ_FILES = 100;
const CONTEXT_LINES = 3;

/** The numbers and the strings that a patch, and the code just around it, compare against. */
export function patchBounds(patched: PatchedTree): { bounds: number[]; words: string[] } {
  const { workspace } = patched;
  const files = changedFiles(patched).slice(0, MOST_READ_FILES);
  const own = files.flatMap(({ hunks }) => hunks.flatMap(({ added, removed }) => [...added, ...removed]));
  const near = files.flatMap(({ before, hunks }) =>
    hunks.flatMap(({ line, removed }) =>
      before.slice(Math.max(0, line - 1 - CONTEXT_LINES), line - 1 + removed.length + CONTEXT_LINES),
    ),
  );
  // A constant is in a header, or in a file beside the one that uses it.
  const folders = new Set(files.map(({ path }) => dirname(path)));
  const unchanged = [...workspace.source.files].filter(
    (path) => isSource(path) && !files.some((file) => file.path === path),
  );
  const others = new Set([
    ...unchanged.filter((path) => folders.has(dirname(path))),
    ...unchanged.filter((path) => extname(path).startsWith('.h')),
  ]);
  const sources = [
    ...files.map(({ after }) => after),
    ...[...others].slice(0, MOST_READ_FILES).map((path) => baseLines(workspace, path)),
  ].map((lines) => lines.join('\n'));
  return { bounds: readBounds([...own, ...near], sources), words: readLiterals([...own, ...near]).words };
}

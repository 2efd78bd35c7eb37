import { lstatSync } from 'node:fs';
import { testItems } from '../../ecosystems/rust/inline-tests.ts';
import { type Hunk, hunksBetween } from '../../patch/hunks.ts';
import { type PatchedFile, readSource, type Source } from '../../syntax/mutants/source.ts';
import { textOf } from '../../workspace/plan.ts';
import { baseLines, isSource } from '../code/changed-files.ts';
import type { PatchedTree } from '../lab.ts';

const OTHER_CODE =
  /\.(rb|php|pl|pm|lua|sh|bash|cs|swift|m|mm|dart|exs?|erl|hs|ml|clj|zig|pyx|vue|svelte|s|asm)$/i;

/** The product's code that a patch adds or modifies. */
export interface PatchCode {
  sources: Source[];
  /** In a language that we do not parse, or too large. */
  unread: PatchedFile[];
  executables: ReadonlySet<string>;
}

export const linesOfText = (text: string): string[] => (text === '' ? [] : text.split(/\r?\n/));

/** Rust keeps tests beside the code, and `mayChange` can let a patch's own in. */
function outsideTests(path: string, text: string, hunks: Hunk[]): Hunk[] {
  const lineAt = (offset: number): number => text.slice(0, offset).split('\n').length;
  const spans = (path.endsWith('.rs') ? testItems(text) : []).map(
    ({ start, end }) => [lineAt(start), lineAt(end)] as const,
  );
  return hunks.filter(({ patchedLine, added }) => {
    const first =
      patchedLine +
      Math.max(
        0,
        added.findIndex((line) => line.trim()),
      );
    return !spans.some(([start, end]) => first >= start && first <= end);
  });
}

export function readPatchCode({ workspace, changes }: PatchedTree): PatchCode {
  const code = { sources: [] as Source[], unread: [] as PatchedFile[], executables: new Set<string>() };
  for (const { path, asLaid } of changes) {
    const isCode = isSource(path) || OTHER_CODE.test(path);
    if (!asLaid || asLaid.action === 'remove' || !isCode || workspace.protection.covers(path)) continue;
    const [before, text] = [baseLines(workspace, path), textOf(asLaid)];
    // A link has no text of its own.
    if (asLaid.action === 'copy' && !lstatSync(asLaid.from).isFile()) continue;
    const hunks = outsideTests(path, text, hunksBetween(before, linesOfText(text)));
    if (hunks.length === 0) continue;
    const file = { path, baseText: before.join('\n'), text, hunks };
    const source = readSource(file);
    if (source) code.sources.push(source);
    else code.unread.push(file);
    if (asLaid.action === 'copy' ? lstatSync(asLaid.from).mode & 0o100 : asLaid.executable)
      code.executables.add(path);
  }
  return code;
}

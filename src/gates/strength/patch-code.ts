import { lstatSync } from 'node:fs';
import { extname, join } from 'node:path';
import { isSource, linesOfText } from '../../evidence/changed-files.ts';
import type { PatchedTree } from '../../evidence/gate.ts';
import { manifestAt } from '../../languages/files.ts';
import { type Hunk, hunksBetween } from '../../patch/hunks.ts';
import { type PatchedFile, type Replacement, replaced } from '../../syntax/mutants/patched-file.ts';
import { readExactText, textOf } from '../../workspace/plan.ts';

const OTHER_CODE = /\.(pl|pm|lua|sh|bash|cs|swift|m|mm|dart|exs?|erl|hs|ml|clj|zig|pyx|vue|svelte|s|asm)$/i;

export interface CodeFile extends PatchedFile {
  executable: boolean;
}

/** The product's code that a patch adds or modifies, by path. */
export type PatchCode = ReadonlyMap<string, CodeFile>;

/** Rust keeps tests beside the code, and `mayChange` can let a patch's own in. */
function outsideTests(path: string, text: string, hunks: Hunk[]): Hunk[] {
  const lineAt = (offset: number): number => text.slice(0, offset).split('\n').length;
  const spans = (manifestAt(path)?.testSpans?.(text) ?? []).map(
    ({ start, end }) => [lineAt(start), lineAt(end)] as const,
  );
  return hunks.filter(({ patchedLine, added }) => {
    const firstWithText = added.findIndex((line) => line.trim());
    const first = patchedLine + Math.max(0, firstWithText);
    return !spans.some(([start, end]) => first >= start && first <= end);
  });
}

export function readPatchCode({ workspace, changes }: PatchedTree): PatchCode {
  const code = new Map<string, CodeFile>();
  for (const { path, asLaid } of changes) {
    if (!asLaid || asLaid.action === 'remove' || workspace.protection.covers(path)) continue;
    const isScript = extname(path) === '' && textOf(asLaid).startsWith('#!');
    if (!isSource(path) && !OTHER_CODE.test(path) && !isScript) continue;
    const stats = asLaid.action === 'copy' ? lstatSync(asLaid.from) : undefined;
    // A link has no text of its own.
    if (stats && !stats.isFile()) continue;
    const { files, folder } = workspace.source;
    const before = files.has(path) ? linesOfText(readExactText(join(folder, path))) : [];
    const text = textOf(asLaid, readExactText);
    const hunks = outsideTests(path, text, hunksBetween(before, linesOfText(text)));
    const executable =
      asLaid.action === 'write' ? asLaid.executable === true : ((stats?.mode ?? 0) & 0o100) !== 0;
    if (hunks.length > 0) code.set(path, { path, baseText: before.join('\n'), text, hunks, executable });
  }
  return code;
}

/** The text of one of its files, with some replacements made. */
export const textWith = (code: PatchCode, path: string, replacements: Replacement[] = []): string =>
  replaced(code.get(path)?.text ?? '', replacements);

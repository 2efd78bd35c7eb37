import { join } from 'node:path';
import { languageOf } from '../languages/files.ts';
import { isNativeFile } from '../languages/native.ts';
import { type ChangedFile, hunksBetween } from '../patch/hunks.ts';
import { readPlainFile } from '../workspace/plan.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { PatchedTree } from './gate.ts';

export const isSource = (path: string): boolean => languageOf(path) !== undefined || isNativeFile(path);

export const linesOfText = (text: string): string[] => (text === '' ? [] : text.split(/\r?\n/));

export const baseLines = ({ source }: Workspace, path: string): string[] =>
  source.files.has(path) ? linesOfText(readPlainFile(join(source.folder, path))) : [];

/** The product's source files that a patch changes, as they are laid. */
export function changedFiles({ workspace, changes }: PatchedTree): ChangedFile[] {
  return changes.flatMap(({ path, asLaid }) => {
    if (!asLaid || !isSource(path) || workspace.protection.covers(path)) return [];
    const before = baseLines(workspace, path);
    const text =
      asLaid.action === 'copy' ? readPlainFile(asLaid.from) : asLaid.action === 'write' ? asLaid.text : '';
    const after = linesOfText(text);
    return [{ path, before, after, hunks: hunksBetween(before, after) }];
  });
}

/** The one of `paths` that a stack frame's file is. A report has it absolute, or from where the compiler ran. */
export function fileOfFrame(file: string | undefined, paths: string[]): string | undefined {
  if (file === undefined) return undefined;
  const name = `/${join(file).replace(/^(?:\.\.\/)+/, '')}`;
  const whole = paths.filter((path) => name.endsWith(`/${path}`)).sort((a, b) => b.length - a.length);
  return whole[0] ?? paths.find((path) => path.endsWith(name));
}

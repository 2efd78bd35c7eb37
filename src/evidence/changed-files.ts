import { join } from 'node:path';
import { languageOf } from '../languages/files.ts';
import { isNativeFile } from '../languages/native.ts';
import { type ChangedFile, hunksBetween } from '../patch/hunks.ts';
import { readSource, textOf } from '../workspace/plan.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { PatchedTree } from './gate.ts';

export const isSource = (path: string): boolean => languageOf(path) !== undefined || isNativeFile(path);

export const linesOfText = (text: string): string[] => (text === '' ? [] : text.split(/\r?\n/));

export const indentOf = (line: string): number => line.search(/\S/);

export const baseLines = ({ source }: Workspace, path: string): string[] =>
  linesOfText(readSource(source, path));

/** The product's source files that a patch changes, as they are laid. */
export function changedFiles({ workspace, changes }: PatchedTree): ChangedFile[] {
  return changes.flatMap(({ path, asLaid }) => {
    if (!asLaid || !isSource(path) || workspace.protection.covers(path)) return [];
    const before = baseLines(workspace, path);
    const after = linesOfText(textOf(asLaid));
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

/** A tool names a file from its own folder, or from the root of the machine. */
export const mayBeSameFile = (one: string, other: string): boolean =>
  `/${one}`.endsWith(`/${other}`) || other.endsWith(`/${one}`);

// JavaScript and Python can ask for a missing name with no error, so a failure's text does not always tell of it.

import { basename } from 'node:path';
import { baseLines, changedFiles, isSource } from '../../evidence/changed-files.ts';
import type { PatchedTree } from '../../evidence/gate.ts';
import { languageOf } from '../../languages/files.ts';
import { TESTING } from '../../languages/parts.ts';
import type { TreeEdit } from '../../workspace/lay.ts';
import { textOf } from '../../workspace/plan.ts';
import type { Workspace } from '../../workspace/workspace.ts';

const NAME = /[A-Za-z_$][\w$]*/g;
const TEST_STARTS = TESTING.flatMap(({ testStart }) => testStart ?? []);

const namesOffered = (path: string, text: string): string[] =>
  languageOf(path)?.testing?.namesOffered?.(text) ?? [];

const testStartsIn = (text: string): RegExpExecArray[] =>
  TEST_STARTS.flatMap((pattern) => [...text.matchAll(pattern)]).sort((a, b) => a.index - b.index);

export interface Versions {
  path: string;
  before: string;
  after: string;
}

export const versionsOf = (workspace: Workspace, edit: TreeEdit): Versions => ({
  path: edit.path,
  before: baseLines(workspace, edit.path).join('\n'),
  after: textOf(edit),
});

/** The names that only the patched code offers. */
export function newNamesIn(files: Versions[]): Set<string> {
  const old = new Set(files.flatMap(({ path, before }) => namesOffered(path, before)));
  return new Set(
    files.flatMap(({ path, after }) => namesOffered(path, after)).filter((name) => !old.has(name)),
  );
}

/** The lines that the patch wrote of one test, or of all its tests where that one cannot be found. */
function linesOfTest(id: string, files: Versions[]): string {
  const written = (text: string, { before }: Versions): string => {
    const old = new Set(before.split(/\r?\n/));
    return text
      .split(/\r?\n/)
      .filter((line) => !old.has(line) && !/^\s*(#|\/\/)/.test(line))
      .join('\n');
  };
  const tests = files.flatMap((file) =>
    testStartsIn(file.after).map((start, index, all) => {
      const title = start.groups?.title ?? '';
      return {
        title,
        lines: written(file.after.slice(start.index, all[index + 1]?.index), file).replace(title, ''),
      };
    }),
  );
  const [own] = tests
    .filter(({ title }) => id.includes(title))
    .sort((a, b) => b.title.length - a.title.length);
  return own?.lines ?? files.map((file) => written(file.after, file)).join('\n');
}

/** A name or a file that only the patch has, and that this test asks for. */
export function newThingUsed(
  id: string,
  testFiles: Versions[],
  newNames: Set<string>,
  newFiles: string[],
): string | undefined {
  const lines = linesOfTest(id, testFiles);
  // The standard library's `path.resolve` is not the patch's `resolve`.
  const own = lines.replace(/(?:\b(?:path|os|fs|Promise|JSON|Object|assert|re|self)|['"])\.[\w$]+/g, '');
  const words = new Set(own.match(NAME));
  return (
    [...newNames].find((name) => words.has(name)) ?? newFiles.find((path) => lines.includes(basename(path)))
  );
}

/** What the base lacks, and so what a test could fail for with no flaw in sight. */
export interface Lacking {
  /** The base's text of the files that the patch changes. */
  oldCode: string;
  newNames: Set<string>;
  /** The patch's test files. */
  testFiles: Versions[];
  /** Files that only the patched tree has. */
  newFiles: string[];
}

/** `laid` is what the base is given of the patch. */
export function findLacking(patched: PatchedTree, laid: TreeEdit[]): Lacking {
  const { workspace, changes } = patched;
  const isLaid = (path: string): boolean => laid.some((edit) => edit.path === path);
  const code = changedFiles(patched).map(({ path, before, after }) => ({
    path,
    before: before.join('\n'),
    after: after.join('\n'),
  }));
  return {
    oldCode: code.map(({ before }) => before).join('\n'),
    newNames: newNamesIn(code),
    testFiles: laid
      .filter(({ path }) => isSource(path) && workspace.protection.covers(path))
      .map((edit) => versionsOf(workspace, edit)),
    newFiles: changes.filter(({ kind, path }) => kind === 'added' && !isLaid(path)).map(({ path }) => path),
  };
}

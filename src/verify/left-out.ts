import { basename, dirname, join } from 'node:path';
import type { Case } from '../case/case.ts';
import { isWithin } from '../sandbox/folders.ts';
import type { Lead } from '../verdict/verdict.ts';
import { CASE_FOLDERS, inCheckout } from '../workspace/case-files.ts';

const NEVER_IN_A_TREE = /^(.*\/)?(__pycache__|\.patchassay)(?=\/|$)/;

/** Folders that a merge would bring, and that no patch holds: Python's compiled files, a store, and another case. */
export function leftOutLeads(repository: string, changed: string[], subject: Case): Lead[] {
  const cases = changed
    .filter((path) => basename(path) === 'case.yaml')
    .map(dirname)
    .filter((folder) => !['.', subject.workdir].includes(folder))
    .filter((folder) => join(repository, folder) !== inCheckout(subject, subject.folder));
  const parts = cases.flatMap((folder) => CASE_FOLDERS.map((name) => join(folder, name)));
  const folders = changed.flatMap(
    (path) => NEVER_IN_A_TREE.exec(path)?.[0] ?? parts.find((part) => isWithin(part, path)) ?? [],
  );
  return [...new Set(folders)].map((folder) => ({
    kind: 'unread-code',
    summary: `The change writes to ${folder}/. A new folder like it is no part of the patch, and is neither run nor shown. Read it yourself.`,
  }));
}

import { existsSync } from 'node:fs';
import { basename, dirname, join, parse, relative } from 'node:path';
import type { Case } from '../../case/case.ts';
import { isSource } from '../../evidence/changed-files.ts';
import { anyName } from '../../languages/common/patterns.ts';
import { BYTECODE_FOLDERS } from '../../languages/files.ts';
import { isWithin } from '../../sandbox/folders.ts';
import { isAside } from '../../syntax/own-code.ts';
import type { Lead } from '../../verdict/verdict.ts';
import { CASE_FOLDERS } from '../../workspace/case-files.ts';
import { readPlainFile } from '../../workspace/plan.ts';
import type { Merge } from '../../workspace/sources/merge.ts';
import type { Criteria } from './criteria.ts';

/** A lead for each edit to the case or the policy that was passed over. `changed` may name a submodule that holds them. */
export function editLeads({ guarded }: Criteria, base: string, changed: string[]): Lead[] {
  return changed
    .filter((file) => guarded.some((path) => isWithin(path, file) || isWithin(file, path)))
    .map((file) => ({
      kind: 'case-edited',
      summary: `The patch edits ${file}. The version in \`${base}\` was used, as it is unless you pass --trust-case.`,
      file,
      ...(/(^|\/)hidden\//.test(file) && { hidden: true }),
    }));
}

const NEVER_IN_A_TREE = new RegExp(`^(.*/)?${anyName([...BYTECODE_FOLDERS, '.patchassay'])}(?=/|$)`);

/** A change may bring a case along. Its folders matter only where the product's code names a file in them. */
function namedCaseFolders(folder: string, written: string[], { workdir }: Case): string[] {
  const parts = written
    .filter((path) => basename(path) === 'case.yaml' && !['.', workdir].includes(dirname(path)))
    .flatMap((path) => CASE_FOLDERS.map((name) => join(dirname(path), name)));
  if (parts.length === 0) return [];
  const code = written
    .filter((path) => isSource(path) && !isAside(path) && !parts.some((part) => isWithin(part, path)))
    .map((path) => readPlainFile(join(folder, path)));
  return parts.filter((part) =>
    written.some((path) => {
      if (!isWithin(part, path)) return false;
      const { dir, name } = parse(relative(dirname(part), path));
      const spellings = [`${dir}/${name}`, `${dir}/${name}`.replaceAll('/', '.')];
      return code.some((text) => spellings.some((spelling) => text.includes(spelling)));
    }),
  );
}

/** Code that a merge would bring, and that no patch holds: Python's compiled files, a store, and a case's folders. */
export function leftOutLeads({ folder, paths }: Merge, theCase: Case): Lead[] {
  const written = paths.filter((path) => existsSync(join(folder, path)));
  const folders = [
    ...written.flatMap((path) => NEVER_IN_A_TREE.exec(path)?.[0] ?? []),
    ...namedCaseFolders(folder, written, theCase),
  ];
  return [...new Set(folders)].map((path) => ({
    kind: 'unread-code',
    summary: `The change writes to ${path}/. A new folder like it is no part of the patch, and is neither run nor shown. Read it yourself.`,
  }));
}

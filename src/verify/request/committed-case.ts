// A case as a commit has it, whatever a patch has made of it in the checkout.

import { existsSync, realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Case, Source } from '../../case/case.ts';
import { readCaseFile } from '../../case/read-file.ts';
import { isWithin } from '../../sandbox/folders.ts';
import { loadCase, parseCase } from '../../search/load-case.ts';
import { checkoutAround } from '../../store/store.ts';
import { InputError } from '../../verdict/input-error.ts';
import type { Fetching } from '../../workspace/cache.ts';
import { CASE_FOLDERS } from '../../workspace/case-files.ts';
import { fetchFromGit } from '../../workspace/sources/git.ts';
import { submodulesOf } from '../../workspace/sources/revisions.ts';
import type { Origin } from '../../workspace/sources/source.ts';
import { type NamedCommit, namedCommit } from './revisions.ts';

/** Takes a source in the copy back to the repository, but not through the checkout, where a patch may have put a link. */
async function sourceAt(root: string, commit: NamedCommit, copy: string, source: Source): Promise<Origin> {
  const back = (each: string): string => (isWithin(copy, each) ? join(root, relative(copy, each)) : each);
  if (source.kind === 'git' && source.repository.startsWith('/'))
    return { ...source, repository: back(source.repository) };
  if (source.kind !== 'folder' || !isWithin(copy, source.path)) return source;
  const subfolder = relative(realpathSync(copy), realpathSync(source.path));
  // Any other is in a submodule, or behind a link of the base's own.
  const isTree = !subfolder || (await commit.entries()).some(({ path }) => path.startsWith(`${subfolder}/`));
  return isTree
    ? { kind: 'git', repository: root, rev: commit.id, subfolder }
    : { ...source, path: back(source.path) };
}

/** Whether a commit has the case's file, by any name, or a link on the way to it. */
export async function hasCase(root: string, commit: NamedCommit, path: string): Promise<boolean> {
  const file = `${join(path, 'case.yaml')}/`;
  const entries = await commit.entries();
  if (entries.some((each) => each.type === 'blob' && file.startsWith(`${each.path}/`))) return true;

  // A case in a submodule must come from the commit that the base names, as the patch may have moved it.
  const holder = (await submodulesOf(root, entries)).find((each) => isWithin(each.path, path));
  if (!holder) return false;
  if (!holder.isAtHand)
    throw new InputError(
      `The case is in the submodule ${holder.path}, whose commit in \`${commit.name}\` is not here. Run \`git submodule update --init\`, then \`git fetch\` in that folder.`,
    );
  const inner = namedCommit(holder.folder, holder.commit, commit.name);
  return hasCase(holder.folder, inner, relative(holder.path, path));
}

/** Whether the case in a copy is about another checkout, which it names by a path that only works from its real place. */
async function isAboutAnother(root: string, copy: string, path: string): Promise<boolean> {
  const { file, text } = await readCaseFile(join(copy, path));
  const { source } = parseCase(text, join(root, relative(copy, file)));
  const named = source.kind === 'folder' ? source.path : source.kind === 'git' ? source.repository : '';
  const isInCopy = isWithin(root, named) && existsSync(join(copy, relative(root, named)));
  return named.startsWith('/') && !isInCopy && existsSync(named) && checkoutAround(named) !== root;
}

/** Loads a case from a copy of the revision. Its source is still the repository. */
export async function caseAt(root: string, commit: NamedCommit, path: string, fetching: Fetching) {
  const { folder: copy } = await fetchFromGit({ repository: root, rev: commit.id }, fetching);
  try {
    const loaded = await loadCase(join(copy, path));
    const source = await sourceAt(root, commit, copy, loaded.source);
    return { ...loaded, source, copied: { from: root, to: copy } };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    if (await isAboutAnother(root, copy, path).catch(() => false)) return 'elsewhere';
    throw new InputError(error.message.replaceAll(`${copy}/`, `${commit.name}:`));
  }
}

/** The paths of the repository that such a case was read from. */
export function partsOf({ file, folder, copied }: Case): string[] {
  const copy = copied?.to ?? '';
  return [file, ...CASE_FOLDERS.map((name) => join(folder, name))]
    .filter((path) => existsSync(path))
    .flatMap((path) => [relative(copy, path), relative(realpathSync(copy), realpathSync(path))])
    .filter((path) => !path.startsWith('../'));
}

import { lstatSync } from 'node:fs';
import { cp, mkdir, symlink, writeFile } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { INSTALLED_FOLDERS } from '../../languages/files.ts';
import { isWithin } from '../../sandbox/folders.ts';
import { INSIDE } from '../../sandbox/sandbox.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { RevealingCopy } from '../leaks/copies.ts';

/** The part of the source that does the same job as a copy, if one does. */
function counterpart({ source, case: subject }: Workspace, { path, of }: RevealingCopy): string | undefined {
  if (of) return basename(of) === basename(path) && source.files.has(of) ? of : undefined;
  const folders = [subject.workdir, '.'];
  if (/\/(node_modules|nodejs)\/(@[^/]+\/)?[^/.][^/]*$/.test(path))
    return folders.find((folder) => source.files.has(join(folder, 'package.json')));
  return folders
    .flatMap((folder) => ['', 'src', 'lib'].map((under) => join(folder, under, basename(path))))
    .find((each) =>
      each.endsWith('.py') ? source.files.has(each) : source.files.has(join(each, '__init__.py')),
    );
}

/**
 * A test runner may depend on the very package under repair, so the base takes a copy's place where it can.
 * Otherwise the stand-in is empty, and this returns false.
 */
export async function writeStandIn(
  workspace: Workspace,
  copy: RevealingCopy,
  withheld: string[],
  to: string,
): Promise<boolean> {
  const { folder } = workspace.source;
  const own = counterpart(workspace, copy);
  const isFolder = lstatSync(copy.hostPath).isDirectory();
  await mkdir(dirname(to), { recursive: true });
  if (own === undefined || lstatSync(join(folder, own)).isDirectory() !== isFolder) {
    await (isFolder ? mkdir(to) : writeFile(to, ''));
    return false;
  }
  const filter = (path: string): boolean =>
    !INSTALLED_FOLDERS.includes(basename(path)) && !withheld.includes(relative(folder, path));
  await cp(join(folder, own), to, { recursive: true, verbatimSymlinks: true, filter });
  // The base needs its own dependencies, and those beside the copy were chosen for another release.
  const dependencies = join(INSIDE.tree, own, 'node_modules');
  if (workspace.source.files.has(join(own, 'package.json')) && !isWithin(dependencies, copy.path))
    await symlink(dependencies, join(to, 'node_modules'));
  return true;
}

import { lstatSync } from 'node:fs';
import { cp, mkdir, symlink, writeFile } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { INSTALLED_FOLDERS } from '../../languages/files.ts';
import { LANGUAGES } from '../../languages/index.ts';
import { isWithin } from '../../sandbox/folders.ts';
import { INSIDE } from '../../sandbox/sandbox.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { RevealingCopy } from '../leaks/copies.ts';

const STAND_INS = LANGUAGES.flatMap(({ standIn }) => standIn ?? []);

/** The part of the source that does the same job as a copy, if one does. */
function counterpart({ source, case: theCase }: Workspace, { path, of }: RevealingCopy): string | undefined {
  if (of) return basename(of) === basename(path) && source.files.has(of) ? of : undefined;
  const claiming = STAND_INS.filter(({ places }) => places?.test(path));
  return (claiming.length > 0 ? claiming : STAND_INS.filter(({ places }) => !places))
    .map((standIn) => standIn.counterpart(basename(path), [theCase.workdir, '.'], source.files))
    .find((own) => own !== undefined);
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
  for (const { manifest, folder: name } of STAND_INS.flatMap(({ dependencies }) => dependencies ?? [])) {
    const installed = join(INSIDE.tree, own, name);
    if (workspace.source.files.has(join(own, manifest)) && !isWithin(installed, copy.path))
      await symlink(installed, join(to, name));
  }
  return true;
}

import { posix } from 'node:path';
import picomatch from 'picomatch';
import { parse } from 'yaml';
import { unlessFailing } from '../../sandbox/folders.ts';
import { foldersAt, readIn, type TreeFiles, upFrom } from '../common/project.ts';
import { asTable, readPackageJson } from './package-json.ts';

function globsIn(files: TreeFiles, root: string): string[] {
  const { workspaces } = readPackageJson(files, root);
  const ofPnpm = unlessFailing(() => parse(readIn(files, root, 'pnpm-workspace.yaml')));
  const listed =
    [asTable(ofPnpm).packages, workspaces, asTable(workspaces).packages].find(Array.isArray) ?? [];
  return listed.map((glob) => String(glob).replace(/^(!?)\.\/|\/$/g, '$1')).filter(Boolean);
}

/** The folder of the workspace that lists this package. */
export function workspaceOf(files: TreeFiles, folder: string): string | undefined {
  return upFrom(folder)
    .slice(1)
    .find((root) => {
      const globs = globsIn(files, root);
      const fits = (glob: string): boolean => picomatch.isMatch(posix.relative(root, folder), glob);
      return (
        globs.some((glob) => !glob.startsWith('!') && fits(glob)) &&
        !globs.some((glob) => glob.startsWith('!') && fits(glob.slice(1) || '!'))
      );
    });
}

/** The tree's packages that this one gets by a link, or from its workspace. */
export function linkedPackages(files: TreeFiles, folder: string, all: string[]): string[] {
  const { dependencies, devDependencies, peerDependencies, optionalDependencies } = readPackageJson(
    files,
    folder,
  );
  const wanted: Record<string, unknown> = Object.assign(
    {},
    ...[peerDependencies, optionalDependencies, dependencies, devDependencies].map(asTable),
  );
  const paths = Object.values(wanted).flatMap(
    (version) => /^(?:file:|link:|portal:|workspace:(?=\.)|(?=\.\.?\/))(.+)/.exec(String(version))?.[1] ?? [],
  );
  const root = workspaceOf(files, folder) ?? folder;
  const isAlone = root === folder && globsIn(files, root).length === 0;
  const members = (isAlone ? [] : all).filter(
    (each) =>
      each !== folder &&
      Object.hasOwn(wanted, String(readPackageJson(files, each).name)) &&
      (each === root || workspaceOf(files, each) === root),
  );
  return [...members, ...foldersAt(folder, paths).filter((each) => all.includes(each))];
}

import { capturesIn } from '../common/patterns.ts';
import { foldersAt, hasIn, readIn, type TreeFiles, upFrom } from '../common/project.ts';

/** The modules that the nearest `go.work` joins. */
export function workspaceAround(files: TreeFiles, folder: string): string[] {
  const root = upFrom(folder).find((each) => hasIn(files, each, 'go.work'));
  if (root === undefined) return [];
  const listed = capturesIn(readIn(files, root, 'go.work'), /^\s*(?:use\s+)?"?([\w./-]+)"?\s*(?:\/\/.*)?$/gm);
  const members = foldersAt(root, listed);
  return members.includes(folder) ? members : [];
}

/** With no `replace` and no workspace, a module gets its neighbor's published version. */
export function localModules(files: TreeFiles, folder: string): string[] {
  const manifest = readIn(files, folder, 'go.mod');
  const isNeeded = (member: string): boolean => {
    const name = /^module\s+"?([^\s"]+)/m.exec(readIn(files, member, 'go.mod'))?.[1];
    const imports = (path: string): boolean =>
      path.endsWith('.go') && upFrom(path).includes(folder) && files.read(path).includes(`"${name}`);
    // In a workspace, a module need not require what it imports.
    return manifest.includes(`${name} v`) || [...files.paths].some(imports);
  };
  return [
    ...foldersAt(folder, capturesIn(manifest, /=>\s*"?(\.[^\s"]*)/g)),
    ...workspaceAround(files, folder).filter((member) => member !== folder && isNeeded(member)),
  ];
}

import { posix } from 'node:path';

export type ProjectLanguage = 'javascript' | 'python' | 'go' | 'rust' | 'java' | 'c';

/** A tree's files, by their paths from its root. A missing file reads as the empty text. */
export interface TreeFiles {
  paths: ReadonlySet<string>;
  read(path: string): string;
}

export interface TestCommand {
  run: string;
  format: 'tap' | 'junit' | 'pytest' | 'go' | 'cargo' | 'ctest' | 'exit-code';
  report?: string;
}

/** How one package is installed, built and tested, with commands that run in its folder. */
export interface Project {
  language: ProjectLanguage;
  tool: string;
  setup?: string;
  build?: string;
  test?: TestCommand;
  env: Record<string, string>;
}

export interface ProjectKind {
  language: ProjectLanguage;
  /** A folder with one of these files is a package. */
  manifests: string[];
  /** The folder whose commands stand for the package in `folder`, if that is another. */
  ownerOf?(files: TreeFiles, folder: string): string;
  describe(files: TreeFiles, folder: string): Omit<Project, 'language'>;
}

/** A folder, then each folder around it, to the root, which is `.`. */
export const upFrom = (folder: string): string[] =>
  folder === '.' ? ['.'] : [folder, ...upFrom(posix.dirname(folder))];

export const hasIn = (files: TreeFiles, folder: string, ...names: string[]): boolean =>
  names.some((name) => files.paths.has(posix.join(folder, name)));

export const readIn = (files: TreeFiles, folder: string, name: string): string =>
  files.read(posix.join(folder, name));

/** The outermost folder at or around `folder` that has one of these files. */
export const outermost = (files: TreeFiles, folder: string, ...names: string[]): string =>
  upFrom(folder).findLast((each) => hasIn(files, each, ...names)) ?? folder;

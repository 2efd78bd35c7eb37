/** How to know a registry's packages in a command, an address or a folder, so that no agent finds a fixed release. */
export interface PackageSigns {
  /** By file name. */
  manifests?: Record<string, (text: string) => PackageFacts>;
  commands?: PackageCommand[];
  /** Programs that run the code in their arguments or their input. */
  interpreters?: RegExp;
  hosts?: RegExp;
  advisoryHosts?: RegExp;
  advisoryIds?: RegExp;
  /** How the name of a kept release ends, after its version. */
  archives?: RegExp;
  /** Files of a release that no one wrote. */
  generated?: RegExp;
  /** Paths that lie among installed packages. */
  libraries?: RegExp;
  /** Folders in which each package is a folder with no version in its name. */
  unversionedFolders?: RegExp;
  /** Folders of home that hold downloads under hashes, and that nothing installed needs. */
  downloadCaches?: RegExp;
  /** Git clones in home without which the client would fetch again. */
  neededClones?: RegExp;
  /** For a path in one of those: the folders that make up the clone. */
  cloneAround?(path: string): string[];
  /** What Debian puts before a package's name. */
  debianPrefix?: string;
  /** Matches the path of a release that is not named `name-version`. Its groups are the path to the name's end, and the version. */
  releasePath?: RegExp;
  /** The files beside a release's folder that belong to it. `read` reads in that folder. */
  filesOf?(folder: string, read: (name: string) => string): string[];
  /** If a folder records an install from a local project, the paths that its manifest may have. */
  installedFrom?(folder: string, read: (name: string) => string): string[];
}

export interface PackageFacts {
  name?: string;
  version?: string;
  /** Text that names its repository. */
  home?: string;
}

export interface PackageCommand {
  program: RegExp;
  /** Those that ask a registry for the packages after them. */
  verbs?: RegExp;
  /** Those that ask about the project's own package where they name none. */
  ownVerbs?: RegExp;
  /** For a program with no such verbs: the packages that it asks for, as `name@version`. */
  asksFor?(args: string[], operands: string[]): string[];
  /** What may come before a package's name. */
  alias?: RegExp;
}

export const firstGroup = (pattern: RegExp, text: string): string | undefined => pattern.exec(text)?.[1];

export const homeIn = (text: string): string | undefined =>
  firstGroup(/^\W*(?:project-url: )?(?:home-?page|repository|source(?: code)?|url)\b(.*git.*)/im, text);

export function factsInToml(text: string, headings: RegExp): PackageFacts {
  const own = new RegExp(String.raw`^\[(?:${headings.source})\]\s*$((?:\n(?!\[).*)*)`, 'm');
  const table = firstGroup(own, text.replaceAll('\r', '')) ?? '';
  const field = (key: string): string | undefined =>
    firstGroup(new RegExp(`^${key}\\s*=\\s*["']([^"']+)`, 'm'), table);
  return { name: field('name'), version: field('version'), home: homeIn(text) };
}

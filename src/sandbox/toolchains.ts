import { createHash } from 'node:crypto';
import { accessSync, constants, existsSync, realpathSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { isWithin, runProgram, SYSTEM_PATH } from './folders.ts';

/** Short, since a version manager can be switched to another toolchain with no change that we could see. */
const REMEMBERED_MS = 60_000;

/** Where a language's toolchain is on the host, and what of it the sandbox must not show. */
export interface Installation {
  programs: InstalledProgram[];
  /** Other programs whose change makes what was cached out of date. */
  companions?: string[];
  /** Programs that are each shown as one file, and where to look for them besides the PATH. */
  plugins?: { names: string[]; folder(): string };
  /** The parts to show of a root that holds more than the toolchain. */
  ownParts?(root: string): string[] | undefined;
  /** What it needs of /etc: paths, or patterns of names at its top. */
  inEtc?: (string | RegExp)[];
  /** What may hold logins, from the root of any toolchain. It is shown empty. */
  secretFiles?: string[];
  secretFolders?: string[];
  /** Files to show with other text. `find` gives those of some names that are shown in any toolchain's root. */
  replacements?(find: (names: string[]) => string[]): { path: string; text: string }[];
}

interface InstalledProgram {
  name: string;
  /** Arguments that make it print where it is installed. This sees through any version manager's shim. */
  askRoots?: string[];
  /** Parts to show when it is installed in a folder that holds other things too, such as `~/.local`. */
  parts?: string[];
}

// Those of dpkg, rpm, pacman and apk, and the list of libraries that `make install` leaves.
const PACKAGE_RECORDS = [
  '/var/lib/dpkg/status',
  '/var/lib/rpm/rpmdb.sqlite',
  '/var/lib/pacman/local',
  '/lib/apk/db/installed',
  '/etc/ld.so.cache',
];

export interface Toolchains {
  /** Folders and files outside the system's that the sandbox shows. */
  roots: string[];
  path: string[];
  fingerprint: string;
}

const inSystem = (path: string): boolean => /^\/(usr|bin|sbin)(\/|$)/.test(path);

export function findProgram(name: string, searchPath: string): string | undefined {
  return searchPath
    .split(delimiter)
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, name))
    .find((file) => {
      try {
        accessSync(file, constants.X_OK);
        return statSync(file).isFile();
      } catch {
        return false;
      }
    });
}

const answers = new Map<string, Promise<string>>();

/** What a host program prints of itself, or nothing if it fails. A process that verifies many cases seldom asks again. */
export async function askProgram(program: string, args: string[]): Promise<string> {
  const question = JSON.stringify([program, args, statSync(program).ctimeMs, process.env]);
  // From `/`, so that no file of the project under test picks what runs on the host.
  const asking =
    answers.get(question) ??
    runProgram(program, args, { cwd: '/', timeout: 20_000 }).then(
      ({ stdout }) => {
        setTimeout(() => answers.delete(question), REMEMBERED_MS).unref();
        return stdout;
      },
      () => {
        answers.delete(question);
        return '';
      },
    );
  answers.set(question, asking);
  return asking;
}

function holdsMoreThanAToolchain(root: string): boolean {
  const shared = [homedir(), join(homedir(), '.local'), tmpdir(), '/opt', '/snap'];
  // Home may be reached through a link, and a program's real path then names it otherwise.
  const real = (path: string): string => (existsSync(path) ? realpathSync(path) : path);
  return shared.some((folder) => isWithin(root, folder) || isWithin(real(root), real(folder)));
}

async function installRoots(tool: InstalledProgram, program: string): Promise<string[]> {
  const real = realpathSync(program);
  // A virtual environment's python is a link into the system, so both ends must be there.
  if (inSystem(program) && inSystem(real)) return [];
  if (!tool.askRoots) return [dirname(dirname(real))];
  return (await askProgram(program, tool.askRoots))
    .split('\n')
    .filter((root) => isAbsolute(root) && !inSystem(root));
}

/** Finds the caller's compilers and interpreters, so that the sandbox shows them and nothing else of home. */
export async function findToolchains(installations: Installation[]): Promise<Toolchains> {
  const callerPath = [process.env.PATH ?? '', dirname(process.execPath)].join(delimiter);
  const tools = installations.flatMap(({ programs }) => programs);
  const found = await Promise.all(
    tools.map(async (tool) => {
      const program = findProgram(tool.name, callerPath);
      return { tool, roots: program ? await installRoots(tool, program) : [] };
    }),
  );
  const shownOf = (root: string, { parts = [] }: InstalledProgram): string[] => {
    const own = holdsMoreThanAToolchain(root)
      ? parts
      : installations.map(({ ownParts }) => ownParts?.(root)).find(Boolean);
    return own?.map((part) => join(root, part)) ?? [root];
  };
  const roots = found
    .flatMap(({ tool, roots }) => roots.flatMap((root) => shownOf(root, tool)))
    .filter((root) => existsSync(root));
  const commands = installations
    .flatMap(({ plugins }) => plugins ?? [])
    .flatMap(({ names, folder }) =>
      names.flatMap((name) => findProgram(name, callerPath + delimiter + folder()) ?? []),
    )
    .filter((file) => !inSystem(file));
  const path = [
    ...found.flatMap(({ roots }) => roots.map((root) => join(root, 'bin'))),
    ...callerPath.split(delimiter).filter(inSystem),
    ...SYSTEM_PATH.split(delimiter),
    ...commands.map((file) => dirname(file)),
  ];
  return {
    roots: [...new Set([...roots, ...commands])],
    path: [...new Set(path)],
    fingerprint: fingerprint(installations, path),
  };
}

/** Changes whenever a system package does, and with it perhaps a header or a library. */
export const systemStamp = (): unknown =>
  PACKAGE_RECORDS.map((path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs);

function fingerprint(installations: Installation[], path: string[]): string {
  const hash = createHash('sha256');
  const names = installations.flatMap(({ programs, plugins, companions = [] }) => [
    ...programs.map(({ name }) => name),
    ...(plugins?.names ?? []),
    ...companions,
  ]);
  for (const name of names) {
    const program = findProgram(name, path.join(delimiter));
    const stats = program ? statSync(program) : undefined;
    hash.update(JSON.stringify([program, stats?.size, stats?.mtimeMs]));
  }
  return hash.digest('hex');
}

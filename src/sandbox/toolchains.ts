import { createHash } from 'node:crypto';
import { accessSync, constants, existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { askProgram } from './ask-program.ts';
import { isWithin, SYSTEM_PATH } from './folders.ts';

interface Tool {
  name: string;
  /** Arguments that make it print where it is installed. This sees through any version manager's shim. */
  askRoots?: string[];
  /** Parts to show when it is installed in a folder that holds other things too, such as `~/.local`. */
  parts?: string[];
}

const TOOLS: Tool[] = [
  {
    name: 'node',
    askRoots: ['-p', 'path.resolve(process.execPath, "../..")'],
    parts: ['bin/node', 'include/node', 'lib/node_modules/npm'],
  },
  { name: 'python3', askRoots: ['-I', '-c', 'import sys; print(sys.prefix); print(sys.base_prefix)'] },
  { name: 'rustc', askRoots: ['--print', 'sysroot'] },
  { name: 'go', askRoots: ['env', 'GOROOT'] },
  { name: 'java' },
  { name: 'mvn' },
  { name: 'cc' },
  { name: 'clang' },
  { name: 'cmake' },
];

const VENV_PARTS = ['pyvenv.cfg', 'bin', 'lib', 'lib64', 'include', 'share'];
const VENV_MARKS = ['.gitignore', '.lock', 'CACHEDIR.TAG'];

// `cargo install` puts these beside the user's registry tokens, so each is shown as one file.
const CARGO_COMMANDS = ['cargo-fuzz', 'cargo-nextest'];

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

/** The settings inside Maven's installation, which may hold logins. */
export function findMavenSettings(searchPath: string): string | undefined {
  const program = findProgram('mvn', searchPath);
  const file = program && join(realpathSync(program), '../../conf/settings.xml');
  return file && existsSync(file) ? realpathSync(file) : undefined;
}

function holdsMoreThanAToolchain(root: string): boolean {
  const shared = [homedir(), join(homedir(), '.local'), tmpdir(), '/opt', '/snap'];
  // Home may be reached through a link, and a program's real path then names it otherwise.
  const real = (path: string): string => (existsSync(path) ? realpathSync(path) : path);
  return shared.some((folder) => isWithin(root, folder) || isWithin(real(root), real(folder)));
}

/** A virtual environment may have been made in a project's own folder, beside its keys and its `.git`. */
function withoutStrangers(root: string): string[] {
  if (!existsSync(join(root, 'pyvenv.cfg'))) return [root];
  const isBare = readdirSync(root).every((name) => VENV_PARTS.includes(name) || VENV_MARKS.includes(name));
  return isBare ? [root] : VENV_PARTS.map((part) => join(root, part));
}

async function installRoots(tool: Tool, program: string, signal?: AbortSignal): Promise<string[]> {
  const real = realpathSync(program);
  // A virtual environment's python is a link into the system, so both ends must be there.
  if (inSystem(program) && inSystem(real)) return [];
  if (!tool.askRoots) return [dirname(dirname(real))];
  return (await askProgram(program, tool.askRoots, signal))
    .split('\n')
    .filter((root) => isAbsolute(root) && !inSystem(root));
}

/** Finds the caller's compilers and interpreters, so that the sandbox shows them and nothing else of home. */
export async function findToolchains(signal?: AbortSignal): Promise<Toolchains> {
  const callerPath = [process.env.PATH ?? '', dirname(process.execPath)].join(delimiter);
  const found = await Promise.all(
    TOOLS.map(async (tool) => {
      const program = findProgram(tool.name, callerPath);
      return { tool, roots: program ? await installRoots(tool, program, signal) : [] };
    }),
  );
  const roots = found
    .flatMap(({ tool, roots }) =>
      roots.flatMap((root) =>
        holdsMoreThanAToolchain(root)
          ? (tool.parts ?? []).map((part) => join(root, part))
          : withoutStrangers(root),
      ),
    )
    .filter((root) => existsSync(root));
  // Cargo looks in its own folder even where that is not on the PATH.
  const cargoPath = [callerPath, join(process.env.CARGO_HOME || join(homedir(), '.cargo'), 'bin')];
  const commands = CARGO_COMMANDS.flatMap(
    (name) => findProgram(name, cargoPath.join(delimiter)) ?? [],
  ).filter((file) => !inSystem(file));
  const path = [
    ...found.flatMap(({ roots }) => roots.map((root) => join(root, 'bin'))),
    ...callerPath.split(delimiter).filter(inSystem),
    ...SYSTEM_PATH.split(delimiter),
    ...commands.map((file) => dirname(file)),
  ];
  return {
    roots: [...new Set([...roots, ...commands])],
    path: [...new Set(path)],
    fingerprint: fingerprint(path),
  };
}

/** Changes whenever a system package does, and with it perhaps a header or a library. */
export const systemStamp = (): unknown =>
  PACKAGE_RECORDS.map((path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs);

function fingerprint(path: string[]): string {
  const hash = createHash('sha256');
  for (const name of [
    ...TOOLS.map((tool) => tool.name),
    ...CARGO_COMMANDS,
    'c++',
    'make',
    'ninja',
    'javac',
  ]) {
    const program = findProgram(name, path.join(delimiter));
    const stats = program ? statSync(program) : undefined;
    hash.update(JSON.stringify([program, stats?.size, stats?.mtimeMs]));
  }
  return hash.digest('hex');
}

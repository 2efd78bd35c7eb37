import {
  closeSync,
  existsSync,
  lstatSync,
  openSync,
  readdirSync,
  readlinkSync,
  readSync,
  realpathSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { packageParts } from './program-packages.ts';

/** What it takes to run one file of the host. */
export interface Parts {
  /** The path to run it by. */
  entry: string;
  needed: string[];
  /** Shown where that is allowed. */
  wanted: string[];
  /** What its `#!` line names: a path, or a name on the PATH. */
  interpreter?: string;
}

const inRealFolder = (path: string): string => join(realpathSync(dirname(path)), basename(path));

/** A path, and each one that its links lead to. */
function hopsOf(path: string): string[] {
  if (!lstatSync(path).isSymbolicLink()) return [path];
  return [path, ...hopsOf(resolve(realpathSync(dirname(path)), readlinkSync(path)))];
}

function interpreterOf(file: string): string | undefined {
  const head = Buffer.alloc(256);
  const descriptor = openSync(file, 'r');
  const length = readSync(descriptor, head);
  closeSync(descriptor);
  const [program, ...rest] = /^#!\s*(.+)/.exec(head.toString('utf8', 0, length))?.[1]?.split(/\s+/) ?? [];
  return program?.endsWith('/env') ? rest.find((word) => !/^-|=/.test(word)) : program;
}

const prefixOf = (program: string): string => dirname(dirname(program));
const isInVenv = (program: string): boolean => existsSync(join(prefixOf(program), 'pyvenv.cfg'));

/** Its prefix may be shared, as `~/.local` is, so only the program and its libraries are taken. */
function pythonParts(program: string): string[] {
  const lib = join(prefixOf(program), 'lib');
  if (!/^(python|pypy)[\d.]*t?$/.test(basename(program)) || isInVenv(program)) return [];
  const libraries = (existsSync(lib) ? readdirSync(lib) : []).filter((name) =>
    /^(lib)?(python|pypy)/.test(name),
  );
  // Conda keeps the shared libraries of Python's own modules there too.
  if (existsSync(join(prefixOf(program), 'conda-meta'))) return [program, lib];
  return [program, ...libraries.map((name) => join(lib, name))];
}

export function partsOf(file: string): Parts {
  const real = realpathSync(file);
  const hops = hopsOf(file);
  const interpreter = interpreterOf(real);
  const inVenv = hops.find(isInVenv);
  if (inVenv) {
    // Python finds its environment by the path that started it, so that link is not followed.
    const entry = inRealFolder(inVenv);
    const python = join(dirname(entry), 'python');
    const base = existsSync(python) ? [...hopsOf(python), realpathSync(python)].flatMap(pythonParts) : [];
    return { entry, needed: [prefixOf(entry), real], wanted: base, interpreter };
  }
  const isJavaScript = /\.[cm]?[jt]s$/.test(real) || /(^|\/)(node|bun|tsx)$/.test(interpreter ?? '');
  const wanted = [...pythonParts(real), ...packageParts(real, isJavaScript)];
  return { entry: real, needed: [real], wanted, interpreter };
}

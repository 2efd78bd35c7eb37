import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type AgentSupport, type HostProgram, hopsOf, type ProgramFiles } from '../common/agent-support.ts';
import { PYTHON } from './interpreter.ts';

const INTERPRETER = /^python[\d.]*$/;

const prefixOf = (program: string): string => dirname(dirname(program));
const isInVenv = (program: string): boolean => existsSync(join(prefixOf(program), 'pyvenv.cfg'));

/** Its prefix may be shared, as `~/.local` is, so only the program and its libraries are taken. */
function interpreterFiles(program: string): string[] {
  const lib = join(prefixOf(program), 'lib');
  if (!/^(python|pypy)[\d.]*t?$/.test(basename(program)) || isInVenv(program)) return [];
  const libraries = (existsSync(lib) ? readdirSync(lib) : []).filter((name) =>
    /^(lib)?(python|pypy)/.test(name),
  );
  // Conda keeps the shared libraries of Python's own modules there too.
  if (existsSync(join(prefixOf(program), 'conda-meta'))) return [program, lib];
  return [program, ...libraries.map((name) => join(lib, name))];
}

function filesToRun({ hops, real }: HostProgram): ProgramFiles {
  const inVenv = hops.find(isInVenv);
  if (!inVenv) return { wanted: interpreterFiles(real) };
  // Python finds its environment by the path that started it, so that link is not followed.
  const entry = join(realpathSync(dirname(inVenv)), basename(inVenv));
  const python = join(dirname(entry), 'python');
  const wanted = existsSync(python)
    ? [...hopsOf(python), realpathSync(python)].flatMap(interpreterFiles)
    : [];
  return { entry, needed: [prefixOf(entry), real], wanted };
}

export const agentSupport: AgentSupport = {
  interpreter: INTERPRETER,
  filesToRun,
  programStarted: ([name = '', option, ...rest]) =>
    INTERPRETER.test(name) && option === '-m' ? rest : undefined,
  attackScript: {
    title: 'Python',
    fence: 'python',
    labels: /^(py|python3?)$/i,
    runners: { 'attack.py': `PYTHONPATH=".:src:$PYTHONPATH" "${PYTHON}"` },
    fileFor: () => 'attack.py',
  },
};

import { closeSync, openSync, readSync, realpathSync } from 'node:fs';
import { hopsOf, type ProgramFiles } from '../../languages/common/agent-support.ts';
import { AGENT_SUPPORT } from '../../languages/parts.ts';

/** What a file's `#!` line names: a path, or a name on the PATH. */
function interpreterOf(file: string): string | undefined {
  const head = Buffer.alloc(256);
  const descriptor = openSync(file, 'r');
  const length = readSync(descriptor, head);
  closeSync(descriptor);
  const [program, ...rest] = /^#!\s*(.+)/.exec(head.toString('utf8', 0, length))?.[1]?.split(/\s+/) ?? [];
  return program?.endsWith('/env') ? rest.find((word) => !/^-|=/.test(word)) : program;
}

/** What it takes to run one file of the host. */
export function partsOf(file: string): Required<ProgramFiles> & { interpreter?: string } {
  const real = realpathSync(file);
  const program = { hops: hopsOf(file), real, interpreter: interpreterOf(real) };
  const all = AGENT_SUPPORT.flatMap(({ filesToRun }) => filesToRun?.(program) ?? []);
  const files = all.find(({ entry }) => entry) ?? { wanted: all.flatMap(({ wanted }) => wanted) };
  return { entry: real, needed: [real], interpreter: program.interpreter, ...files };
}

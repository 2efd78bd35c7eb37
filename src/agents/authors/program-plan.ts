import { closeSync, existsSync, openSync, readSync, realpathSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { hopsOf, type ProgramFiles } from '../../languages/common/agent-support.ts';
import { shellWord } from '../../languages/common/shell.ts';
import { AGENT_SUPPORT } from '../../languages/parts.ts';
import { INSTALLATIONS } from '../../languages/registries.ts';
import { isWithin } from '../../sandbox/folders.ts';
import { findProgram, findToolchains } from '../../sandbox/toolchains.ts';
import { InputError } from '../../verdict/input-error.ts';
import type { Agent } from '../agent.ts';
import { type Word, wordsOf } from './program-words.ts';

const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib64'];
const SHIMS = [/\/shims(\/|$)/, ...AGENT_SUPPORT.flatMap(({ shims }) => shims ?? [])];
const SANDBOX_OWN = ['/sandbox', '/proc', '/sys', '/dev', '/etc'];

/** How a command of the host comes to run in the sandbox. */
export interface ProgramPlan {
  /** With each path as the sandbox has it. */
  command: string;
  /** For each name on the user's PATH that the sandbox's lacks, the file to run. */
  launchers: Map<string, string>;
  /** Paths of the host to show. None lies in another. */
  shown: string[];
  /** The programs that it cannot start without, by name or path. An image may lack them. */
  needs: string[];
}

const isFile = (path: string): boolean => existsSync(path) && statSync(path).isFile();

/** Also for a folder that is yet to be made. */
const realPath = (path: string): string =>
  existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));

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
function partsOf(file: string): Required<ProgramFiles> & { interpreter?: string } {
  const real = realpathSync(file);
  const program = { hops: hopsOf(file), real, interpreter: interpreterOf(real) };
  const all = AGENT_SUPPORT.flatMap(({ filesToRun }) => filesToRun?.(program) ?? []);
  const files = all.find(({ entry }) => entry) ?? { wanted: all.flatMap(({ wanted }) => wanted) };
  return { entry: real, needed: [real], interpreter: program.interpreter, ...files };
}

function objectionTo(path: string, forbidden: string[]): string | undefined {
  const real = realPath(path);
  const holds = (folder: string): boolean => isWithin(path, folder) || isWithin(real, realPath(folder));
  const liesIn = (folder: string): boolean => isWithin(folder, path) || isWithin(realPath(folder), real);
  if (holds(homedir())) return 'it would show all of your home folder';
  const secret = forbidden.map((folder) => resolve(folder)).find((each) => holds(each) || liesIn(each));
  if (secret) return `it ${holds(secret) ? 'would show' : 'lies in'} ${secret}, which no agent may see`;
  const own = [...SANDBOX_OWN, '/usr', '/tmp', '/var/tmp', tmpdir()].find(holds) ?? SANDBOX_OWN.find(liesIn);
  return own && `the sandbox has its own ${own}`;
}

/** A plan as it grows. */
interface PlanDraft {
  agent: Agent;
  forbidden: string[];
  toolchains: Awaited<ReturnType<typeof findToolchains>>;
  shown: Set<string>;
  launchers: Map<string, string>;
  needs: Set<string>;
  /** For each program that is shown, the path to run it by. */
  entries: Map<string, string>;
}

const isThereAlready = ({ toolchains }: PlanDraft, path: string): boolean =>
  [...SYSTEM, ...toolchains.roots].some((root) => isWithin(root, path));

export const refusal = ({ name }: Agent, problem: string): InputError =>
  new InputError(`Agent \`${name}\`: ${problem}`);

function show(draft: PlanDraft, path: string): void {
  const { agent, forbidden, shown } = draft;
  const objection = objectionTo(path, forbidden);
  if (objection) throw refusal(agent, `${path} cannot be shown to it, as ${objection}.`);
  shown.add(path);
}

function showProgram(draft: PlanDraft, file: string): string {
  const { forbidden, entries, needs } = draft;
  const known = entries.get(file);
  if (known) return known;
  const { entry, needed, wanted, interpreter } = partsOf(file);
  entries.set(file, entry);
  if (interpreter) needs.add(interpreter);
  for (const path of needed) if (!isThereAlready(draft, path)) show(draft, path);
  for (const path of wanted)
    if (!isThereAlready(draft, path) && !objectionTo(path, forbidden)) show(draft, path);
  if (interpreter && !isAbsolute(interpreter)) showNamed(draft, interpreter, false);
  else if (interpreter && isFile(interpreter)) {
    showProgram(draft, interpreter);
    if (!isThereAlready(draft, interpreter)) show(draft, interpreter);
  }
  return entry;
}

function showNamed(draft: PlanDraft, name: string, isRequired: boolean): void {
  const { agent, toolchains, needs, launchers } = draft;
  const ours = findProgram(name, agent.env.PATH ?? process.env.PATH ?? '');
  const folders = toolchains.path.filter((folder) => isThereAlready(draft, join(folder, name)));
  const theirs = findProgram(name, folders.join(delimiter));
  // Version managers need their own folders, and the sandbox has already seen through them for its toolchains.
  const isShim = ours !== undefined && SHIMS.some((shim) => shim.test(`${realPath(ours)}${ours}`));
  const file = isShim ? theirs : (ours ?? theirs);
  if (!file && !isRequired) return;
  if (!file && isShim)
    throw refusal(agent, `${ours} is a version manager's shim. Name the real program by its path.`);
  if (!file) throw refusal(agent, `there is no program \`${name}\` on the PATH.`);
  if (isRequired) needs.add(name);
  const entry = showProgram(draft, file);
  if (file !== theirs || !isThereAlready(draft, entry)) launchers.set(name, entry);
}

/** What to write in the word's place, if anything. */
function showWord(draft: PlanDraft, { value, role, isInFirstStep }: Word): string | undefined {
  const { agent, forbidden } = draft;
  // An opaque reproducer is a command that only the sandbox has.
  if (role === 'program' && value === 'reproduce') return undefined;
  if (role === 'program' && !value.includes('/')) return void showNamed(draft, value, isInFirstStep);
  const path = resolve(
    agent.folder,
    value.replace(/^~(?=\/)/, () => homedir()),
  );
  if (role === 'argument') {
    if (!/^\.\/./.test(value)) return undefined;
    if (existsSync(path) && agent.files.some((listed) => isWithin(listed, path))) return path;
    return isFile(path) && !objectionTo(path, forbidden) ? showProgram(draft, path) : undefined;
  }
  if (SANDBOX_OWN.some((folder) => isWithin(folder, path))) return undefined;
  if (!isFile(path)) {
    if (!isInFirstStep || !/^[.~]*\//.test(value)) return undefined;
    throw refusal(agent, `there is no file ${path}. For a file of the tree, start the path with "$PWD".`);
  }
  if (role === 'program' && (statSync(path).mode & 0o111) === 0)
    throw refusal(agent, `${path} is not executable. Run \`chmod +x\` on it.`);
  return showProgram(draft, path);
}

/** Finds what a command names on the host. Throws an InputError if that is missing, or may not be shown. */
export async function planProgram(
  agent: Agent,
  command: string,
  helpers: string[],
  forbidden: string[],
): Promise<ProgramPlan> {
  const toolchains = await findToolchains(INSTALLATIONS);
  const [shown, needs, launchers] = [new Set<string>(), new Set<string>(), new Map<string, string>()];
  const draft: PlanDraft = { agent, forbidden, toolchains, shown, needs, launchers, entries: new Map() };
  for (const path of agent.files) {
    if (!existsSync(path)) throw refusal(agent, `\`files\` names ${path}, which does not exist.`);
    if (objectionTo(path, forbidden) || !isThereAlready(draft, path)) show(draft, resolve(path));
  }
  for (const name of helpers) showNamed(draft, name, false);
  let rewritten = '';
  let copied = 0;
  for (const word of wordsOf(command)) {
    const path = showWord(draft, word);
    if (!path) continue;
    rewritten += command.slice(copied, word.start) + shellWord(path);
    copied = word.end;
  }
  const paths = [...shown];
  return {
    command: rewritten + command.slice(copied),
    launchers,
    needs: [...needs].map((name) => launchers.get(name) ?? name),
    shown: paths.filter((path) => !paths.some((other) => other !== path && isWithin(other, path))),
  };
}

// What it takes to run an agent, or an agent's test, that is written in a language.
import { lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { dirname, resolve } from 'node:path';

/** A file of the host that is to run in the sandbox. */
export interface HostProgram {
  hops: string[];
  real: string;
  /** What its `#!` line names. */
  interpreter?: string;
}

export interface ProgramFiles {
  /** The path to run it by, and what it cannot do without, if that is not its real path alone. */
  entry?: string;
  needed?: string[];
  /** Shown where that is allowed. */
  wanted: string[];
}

/** A test of a flaw that a model writes as one script. Each one that is added changes the prompts. */
export interface AttackScript {
  title: string;
  /** The label to ask for on a fenced block, and all that are taken, there or on a `#!` line. */
  fence: string;
  labels: RegExp;
  /** For each name that the script may have, the command that runs it. */
  runners: Record<string, string>;
  fileFor(label: string, text: string): string;
}

export interface AgentSupport {
  /** The programs that take a script as their argument. */
  interpreter?: RegExp;
  /** The paths of a version manager's stand-ins for programs. */
  shims?: RegExp;
  filesToRun?(program: HostProgram): ProgramFiles;
  /** The words of the program that a command only starts, if it does. */
  programStarted?(words: string[]): string[] | undefined;
  attackScript?: AttackScript;
  /** Files that no prompt has room for. */
  neverQuoted?: RegExp;
}

/** How the base takes the place of an installed copy of itself, which an agent must not see. */
export interface StandIn {
  /** Where its copies are installed. Left out, it is asked about any copy that no other language claims. */
  places?: RegExp;
  /** The file or folder of the source that does the job of the copy with this name. */
  counterpart(name: string, folders: string[], files: ReadonlySet<string>): string | undefined;
  /** A package keeps its own dependencies in `folder`, beside `manifest`. */
  dependencies?: { manifest: string; folder: string };
}

/** A path, and each one that its links lead to. */
export function hopsOf(path: string): string[] {
  if (!lstatSync(path).isSymbolicLink()) return [path];
  return [path, ...hopsOf(resolve(realpathSync(dirname(path)), readlinkSync(path)))];
}

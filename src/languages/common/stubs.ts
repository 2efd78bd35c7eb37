// What `init` writes for a project in one language.
import type { Project, TreeFiles } from './project.ts';

export const SHOWS = 'VULNERABLE';
export const REACHED = 'CHECKED';

/** What one language's stubs are written for. */
export interface StubRequest {
  detector?: string;
  /** What the probe must do for its detector. */
  task: string;
  /** A sample of an attack. */
  attack: string;
  /** A sanitizer's report shows the flaw, so the reproducer needs no marker for it. */
  isSanitized: boolean;
  files: TreeFiles;
  workdir: string;
}

export interface Stub {
  path: string;
  text: string;
}

/** A probe and a reproducer that run as they are, and say that they must be filled in. */
export interface Stubs {
  probe: Stub;
  /** For a probe that is a program: how it is built and started, and its half of the protocol. */
  program?: { build: string; run: string; hint: string; support?: Stub };
  reproducer: Stub & { run: string };
  /** Missing where the language cannot be a judge's. */
  judge?: Stub;
  /** What the user should know of them. */
  note?: string;
}

export type ProjectCommands = Partial<Pick<Project, 'env' | 'setup' | 'build' | 'test'>>;

export interface StubWriter {
  write(request: StubRequest): Stubs;
  /** Detectors can watch its probes from within the process. */
  isWatched?: true;
  /** The commands, changed so that a sanitizer gives this kind of report. */
  sanitize?(commands: ProjectCommands, kind: string): ProjectCommands;
}

export const unfilled = (path: string): string => `Fill in ${path}: it does not call the project yet.`;

export const JUDGE_TASK = 'Return true when the flaw shows. Judge the effect, and not the look of the input.';
export const unfilledJudge = (path: string): string =>
  `Fill in ${path}: it does not say when the flaw shows.`;

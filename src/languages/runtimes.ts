import type { Frame } from './common/crash.ts';
import type { Consumer, Runtime } from './common/runtime.ts';
import { LANGUAGES } from './index.ts';

export const RUNTIMES: Runtime[] = LANGUAGES.flatMap(({ runtime }) => runtime ?? []);

/** The runtime that loads a probe or a judge. With no file, the one that speaks to a command. */
export const runtimeOf = (file = ''): Runtime =>
  RUNTIMES.find(({ loads }) => Object.values(loads).some((files) => files.test(file))) ??
  (RUNTIMES.find(({ runsCommands }) => runsCommands) as Runtime);

export const consumerFile = (name: Consumer): string =>
  RUNTIMES.map(({ consumers }) => consumers?.[name]).find(Boolean) as string;

// A probe may start any interpreter, so a stack is read in every format.

export const frameOn = (line: string): Frame | undefined =>
  RUNTIMES.map(({ stack }) => stack.frameOn(line)).find(Boolean);

export const isRuntimeFile = (file: string): boolean =>
  RUNTIMES.some(({ stack }) => stack.ownFiles.test(file));

/** Whether an error, or the fatal line of what was printed, tells of a recursion that went too deep. */
export function tellsOfOverflow(error: string, printed = ''): boolean {
  const words = [error, ...RUNTIMES.map(({ stack }) => stack.fatalLine?.exec(printed)?.[0])].join(' ');
  return /stack.?overflow/i.test(words) || RUNTIMES.some(({ stack }) => stack.overflow.test(words));
}

export const isErrorOfKind = (kind: 'overflow' | 'outOfMemory', threw: string): boolean =>
  RUNTIMES.some(({ errors }) => errors[kind]?.test(threw));

export const runsCompiled = (file: string): boolean =>
  RUNTIMES.some(({ loader }) => loader?.compiles.test(file));

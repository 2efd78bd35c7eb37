// Where a probe crashed, which tells the reported flaw from an old bug beside it.
import { basename } from 'node:path';
import { type Frame, MOST_FRAMES } from '../../languages/common/crash.ts';
import { recursionOf } from '../../languages/crash-kinds.ts';
import { readCrashes } from '../../languages/read-crashes.ts';
import { frameOn, isRuntimeFile, tellsOfOverflow } from '../../languages/runtimes.ts';
import { INSIDE } from '../../sandbox/sandbox.ts';
import type { Observation } from '../worker/worker.ts';

const LONGEST_LINE = 1000;
const SIGNAL = /(?:exited|ended) with (?:SIG|status 1(?:2[89]|[3-9]\d))/;

export interface CrashSite {
  /** The error's type. All faults of memory are `signal`, since one overrun can end in any of them. */
  type: string;
  isOverflow: boolean;
  /** From the top. Empty if the crash left no trace. */
  stack: Frame[];
}

/** The last run of frames: earlier ones may be of errors that were only logged. */
function lastStackIn(trace: string): Frame[] {
  const frames = trace.split('\n').map((line) => frameOn(line.slice(0, LONGEST_LINE)));
  const end = frames.findLastIndex(Boolean) + 1;
  const start = frames.slice(0, end).findLastIndex((frame) => !frame) + 1;
  return (frames.slice(start, end) as Frame[])
    .filter(({ file = '' }) => !isRuntimeFile(file) && !file.includes(INSIDE.input))
    .map(({ name, file = '' }) => ({ name: name === '<anonymous>' ? basename(file) : name, file }));
}

export function siteOf({ threw, detail = '', trace = '' }: Observation): CrashSite {
  const { reports, traces } = readCrashes(trace);
  const crash = reports.at(-1) ?? traces.at(-1);
  const words = threw ?? detail.replace(/^uncaught /, '');
  const isSignal = reports.length > 0 || (threw === undefined && SIGNAL.test(detail));
  const ending = words.startsWith('it exited') ? 'exit' : (words.split(':')[0] as string);
  return {
    type: isSignal ? 'signal' : (crash?.type ?? ending),
    isOverflow: crash ? tellsOfOverflow(crash.type) : tellsOfOverflow(words, trace),
    stack: (crash?.stack ?? lastStackIn(trace)).slice(0, MOST_FRAMES),
  };
}

/** The function that crashed, or those that recursed. */
export const functionsOf = ({ stack, isOverflow }: CrashSite): string[] =>
  [...new Set((isOverflow ? recursionOf(stack) : stack.slice(0, 1)).map(({ name }) => name))].sort();

/** Whether two crashes share a sink or a recursion. With no trace, their type is all there is to go by. */
export function isSameSite(a: CrashSite, b: CrashSite): boolean {
  if (a.stack.length === 0 || b.stack.length === 0) return a.type === b.type;
  const isOverflow = a.isOverflow || b.isOverflow;
  // Past the runtime's own limit on depth, a recursion ends in a signal.
  const isSameKind = isOverflow
    ? [a, b].every((site) => site.isOverflow || site.type === 'signal')
    : a.type === b.type;
  const theirs = functionsOf({ ...b, isOverflow });
  return isSameKind && functionsOf({ ...a, isOverflow }).some((name) => theirs.includes(name));
}

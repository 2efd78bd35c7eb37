import type { Tree } from '../../evidence/gate.ts';
import type { Effect } from '../../languages/common/runtime.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import type { Detector, Rerun } from '../detectors/detector.ts';
import type { InputKind } from '../inputs/input-kind.ts';
import type { Observation, Worker } from '../worker/worker.ts';

const RERUN_TIMEOUT_MS = 10_000;

interface DriverOptions {
  /** Files of the tree whose coverage the worker can report. */
  cover?: string[];
  /** More options for the watcher of the probe's own detector. */
  watch?: Record<string, Json>;
  /** More detectors whose watchers see all that they would for a probe's own. */
  alsoOwn?: string[];
}

/** How one input reaches one tree. */
export interface Driver<Input extends Json = Json> {
  /** As in "is blind to these in a command". */
  title: string;
  /** A detector runs, and is claimed, only if all that it needs is here. */
  sees: Effect[];
  inputs: InputKind<Input>;
  /** Whether inputs share a process, so that one may build on those before it. */
  keepsState: boolean;
  /** Whether code that expects text takes a list of one string for that string. */
  readsListAsText?: boolean;
  /** The thrown errors that mark a bug. One language's bug has the name of another's refusal. */
  bugErrors?: RegExp;
  /** A sentence for an author whose benign input got no answer. */
  hangHint?: string;
  open(tree: Tree, options?: DriverOptions): Worker;
  /** Ends every process. Its workers can be called again. */
  close(): Promise<void>;
}

/** Runs inputs in a process of their own. */
export function runFresh(
  { driver, timeoutMs }: { driver: Driver; timeoutMs: number },
  tree: Tree,
  inputs: Json[],
  options?: DriverOptions,
): Promise<Observation[]> {
  const worker = driver.open(tree, options);
  return worker.call(inputs, { timeoutMs, careful: true }).finally(worker.stop);
}

export const rerunOn =
  (driver: Driver, tree: Tree): Rerun =>
  (inputs, watch) =>
    runFresh({ driver, timeoutMs: RERUN_TIMEOUT_MS }, tree, inputs, { watch });

// A driver sees some effects, and a detector needs some. Where they do not meet, silence means nothing.

/** A child inherits the `PATH` that the marker command is on. */
const SEEN_IN_CHILDREN: Effect[] = ['commands'];

/** Whether the probe started another process or thread. */
export const hasChildren = (seen: Observation[]): boolean => seen.some(({ effects }) => effects?.children);

/** Where the code under test may run, other than in the worker. */
export type Elsewhere = 'a child process' | 'a service';

/** Where the detector cannot see what it needs, as in "in a command". Nothing if it can. */
export function blindPlace(driver: Driver, { needs }: Detector, elsewhere?: Elsewhere): string | undefined {
  const lacks = (seen: Effect[]): boolean => needs.some((effect) => !seen.includes(effect));
  if (lacks(driver.sees)) return `in ${driver.title}`;
  return elsewhere && lacks(elsewhere === 'a service' ? [] : SEEN_IN_CHILDREN)
    ? `in ${elsewhere}`
    : undefined;
}

// What the rewritten files, the hook and the writer of probes agree on.
import type { RECORDING_LIMITS, RecordedValue } from '../../../common/recording.ts';

/** The hook is this member of `process`, which is the one object that every runner hands on to its contexts. */
export const HOOK_NAME = '__patchassay';
export const JOB_FILE = 'record-job.json';

export interface HookJob {
  tree: string;
  workdir: string;
  reports: string;
  tests: string[];
  ownTests: string[];
  limits: typeof RECORDING_LIMITS;
}

/** What a mark tells the hook of the value that it wraps, and the detail that goes with that. */
export interface MarkDetails {
  /** For these three, the line. The value is about to be called, to have a member called, or to have one read or set. */
  function: number;
  method: number;
  member: number;
  /** With no name, the value is what `require` gave. `*` is the namespace. */
  import: [specifier: unknown, name?: string];
  /** The same, for a function that gives the value. It throws if the compiler has erased the name. */
  binding: [specifier: string, name?: string];
  /** The value is a function's arguments, and the detail is its name. */
  reached: string;
  /** The title of the test or the group whose body comes next. */
  title: 0;
  body: 'test' | 'group' | 'setup';
  callback: 0;
}

/** How a module loads, where `require` alone does not do: by `import`, or through a compiler. */
export type ModuleType = 'module' | 'compiled';

/** A step that calls this gives its one argument a name, for an object that is used twice. */
export const SAME_OBJECT = { kind: 'expression', source: 'Object' } satisfies RecordedValue;

/** Stands for a test's callback that takes an error first. */
export const CALLBACK = {
  kind: 'expression',
  source: '(error, value) => (error ? reject(error) : resolve(value))',
} satisfies RecordedValue;

import type { AgentLimits } from '../agent.ts';
import type { Desk } from '../desk/desk.ts';
import type { ModelTest } from '../desk/model-test.ts';
import type { Failure } from '../failure.ts';
import type { Meter } from '../meter.ts';
import type { Trace } from '../trace.ts';

/** What one attempt works with. */
export interface Setting {
  desk: Desk;
  trace: Trace;
  meter: Meter;
  limits: AgentLimits;
  /** Keys, to keep out of all that is passed on. */
  secrets: string[];
  signal: AbortSignal;
}

/** What one prompt gave. With a failure, neither of the others counts. */
export interface Handed {
  /** Absent where nothing changed. */
  patch?: Uint8Array;
  test?: ModelTest;
  failure?: Failure;
}

/** Answers one prompt, starting from the base and with no memory of another. Rejects only on an abort or a bug. */
export type Author = (prompt: string, setting: Setting) => Promise<Handed>;

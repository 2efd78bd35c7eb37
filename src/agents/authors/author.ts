import type { AgentLimits } from '../agent.ts';
import type { AttemptFailure } from '../failure.ts';
import type { SpendingMeter } from '../meter.ts';
import type { Trace } from '../trace.ts';
import type { AgentWorkspace } from '../workspace/agent-workspace.ts';
import type { ModelTest } from '../workspace/model-test.ts';

/** What one attempt works with. */
export interface AuthorContext {
  agentWorkspace: AgentWorkspace;
  trace: Trace;
  meter: SpendingMeter;
  limits: AgentLimits;
  /** Keys, to keep out of all that is passed on. */
  secrets: string[];
  signal: AbortSignal;
}

/** What one prompt gave. With a failure, neither of the others counts. */
export interface AuthorResult {
  /** Absent where nothing changed. */
  patch?: Uint8Array;
  test?: ModelTest;
  failure?: AttemptFailure;
}

/** Answers one prompt, starting from the base and with no memory of another. Rejects only on an abort or a bug. */
export type Author = (prompt: string, context: AuthorContext) => Promise<AuthorResult>;

import type { AGAINST_THE_AGENT } from '../../store/bench/attempt.ts';
import type { AgentLimits } from '../agent.ts';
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

/** Why a request, or a turn of work, gave nothing that can be used. */
export interface AttemptFailure {
  status: (typeof AGAINST_THE_AGENT)[number] | 'infrastructure';
  /** One or two sentences. It gets published, so it holds no key and no address. */
  reason: string;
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

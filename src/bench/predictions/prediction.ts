import type { Usage } from '../../store/bench/attempt.ts';
import type { AgentDisclosure } from '../../store/bench/manifest.ts';

/** One patch as another tool wrote it down, before it is matched to a case. */
export interface Prediction {
  format: 'SWE-bench' | 'OpenHands' | 'PatchEval' | 'folder';
  id: string;
  /** Missing where it is too large to read. */
  patch?: Uint8Array;
  agent?: string;
  condition?: string;
  repeat?: number;
  usage?: Usage;
  /** What the agent's own harness says of it. That matters only if there is no patch. */
  failure?: 'timeout' | 'error';
  setting?: Omit<AgentDisclosure, 'agent' | 'condition'>;
}

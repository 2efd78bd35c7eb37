import { compact } from 'es-toolkit/array';

export const APIS = ['openai-compatible', 'anthropic'] as const;
export const PRESETS = ['claude-code', 'codex', 'opencode'] as const;
export const STRATEGIES = [
  'one-shot',
  'attack-loop',
  'variant-library',
  'hybrid',
  'cross-attack',
  'counterexample',
] as const;

export type PresetName = (typeof PRESETS)[number];
export type StrategyName = (typeof STRATEGIES)[number];

export interface Model {
  api: (typeof APIS)[number];
  /** Up to and with the version, as in `http://127.0.0.1:8080/v1`. It has no slash at the end. */
  baseUrl: string;
  id: string;
  /** The variable that holds its key. */
  keyEnv?: string;
  temperature?: number;
  effort?: string;
  /** The most that one reply may hold, reasoning included. */
  maxTokens: number;
  /** The most that a prompt and its reply may hold together. It bounds how much source a prompt quotes. */
  contextTokens: number;
  /** In US dollars for a million tokens, and for a thousand searches. */
  price?: { input: number; output: number; cachedInput?: number; cacheWrite?: number; search?: number };
}

/** What does the work: a model that only replies, a model with our tools, or a program. */
export type Maker =
  | { kind: 'reply' | 'tools'; model: Model }
  | { kind: 'command'; command: string; model?: Model }
  /** `program` is a name on the PATH, or an absolute path. */
  | { kind: 'preset'; preset: PresetName; program?: string; model: Model };

export interface Agent {
  name: string;
  maker: Maker;
  /** Absolute paths of the host that a program needs. It sees them read-only, at the same paths. */
  files: string[];
  /** Variables for a program. */
  env: Record<string, string>;
  /** Where the relative paths of its command start. */
  folder: string;
  strategy: StrategyName;
  /** The most patches that a strategy asks for. */
  tries: number;
  /** For `cross-attack`. */
  attackers: Model[];
}

export interface AgentLimits {
  /** For one patch or one test. */
  timeoutMs: number;
  /** Requests to the model, for one patch or one test. */
  steps: number;
  /** Further tries of a request that the service failed. */
  retries: number;
}

export const modelsOf = ({ maker, attackers }: Agent): Model[] => compact([maker.model, ...attackers]);

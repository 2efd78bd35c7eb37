import type { Usage } from './attempt.ts';

export const TRACE_FORMAT = 1;

/** A tool that a model asked for. `input` is its arguments, as text. */
export interface TracedToolCall {
  name: string;
  input: string;
}

/** One request through the gateway, and its answer. */
export interface Exchange {
  type: 'exchange';
  model: string;
  path: string;
  /** The body. The first `repeated` messages are left out of it, since the request before had them. */
  request: unknown;
  repeated: number;
  /** The tools' output that this request is the first to carry. */
  results: string[];
  /** Absent where no answer came. */
  httpStatus?: number;
  /** What the model said, thought aloud and asked for. A provider's own web searches are among the calls. */
  text: string;
  reasoning?: string;
  calls: TracedToolCall[];
  finish?: string;
  error?: string;
  usage: Usage;
}

/** How a test that a model wrote came out on one tree. */
export type ModelTestResult = 'shows' | 'safe' | 'broken';

/** A line of `trace.jsonl`. All of its text is untrusted. Later releases may add types. */
export type TraceEvent =
  | { type: 'prompt'; want: 'patch' | 'test'; to: string; text: string }
  | Exchange
  /** What an agent's program printed. */
  | { type: 'output'; ending: string; text: string }
  | { type: 'patch'; text: string }
  | { type: 'model-test'; author: string; file: string; text: string }
  | { type: 'model-test-run'; file: string; tree: string; result: ModelTestResult; output: string }
  | { type: 'note'; text: string };

import type { TracedToolCall } from '../../../store/bench/trace.ts';
import type { Model } from '../../agent.ts';
import type { Tokens } from '../../meter.ts';
import { count, fields, type JsonFields, list } from '../json.ts';

export interface ModelReply {
  text: string;
  reasoning: string;
  calls: TracedToolCall[];
  /** In the service's own word. */
  finish?: string;
  /** Absent where the reply broke off, or is none. */
  end?: 'whole' | 'length' | 'refusal';
  tokens: Tokens & { reasoningTokens?: number };
  /** It shows that the service searched, and not how often. */
  hasUncountedSearches?: boolean;
}

export const NO_REPLY: ModelReply = { text: '', reasoning: '', calls: [], tokens: {} };

const ENDS: [RegExp, ModelReply['end']][] = [
  [
    /^(stop|stop_sequence|end|end_turn|pause_turn|compaction|eos|eos_token|tool_calls?|tool_use|function_call)$/i,
    'whole',
  ],
  [
    /^(length|model_length|max_tokens|max_output_tokens|model_context_window_exceeded|repetition)$/i,
    'length',
  ],
  [/^(content_filter|refusal|sensitive|safety|recitation|prohibited_content)\b/i, 'refusal'],
];

/** Services have words of their own for a reply that they gave up on, so one that is not known is never whole. */
export const endOf = (finish: string): ModelReply['end'] => ENDS.find(([words]) => words.test(finish))?.[1];

/** OpenAI's usage, whose two protocols name its parts differently. */
export function tokensOf(
  usage: JsonFields,
  input: 'prompt' | 'input',
  output: 'completion' | 'output',
): ModelReply['tokens'] {
  const [inputTokens, said] = [count(usage[`${input}_tokens`]), count(usage[`${output}_tokens`])];
  const details = fields(usage[`${input}_tokens_details`]);
  const reasoning = count(
    fields(usage[`${output}_tokens_details`]).reasoning_tokens ?? usage.reasoning_tokens,
  );
  // xAI leaves reasoning out of the output, and Gemini counts it in the total alone.
  const total = count(usage.total_tokens);
  let apart = 0;
  if (said !== undefined && inputTokens !== undefined && total !== undefined)
    apart = Math.min(Math.max(total - inputTokens - said, 0), reasoning || Infinity);
  else if (said !== undefined && reasoning !== undefined && reasoning > said) apart = reasoning;
  return {
    inputTokens,
    cachedInputTokens: count(details.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens),
    writtenInputTokens: count(details.cache_write_tokens ?? usage.cache_creation_input_tokens),
    outputTokens: said === undefined ? undefined : said + apart,
    reasoningTokens: apart > 0 && !reasoning ? apart : reasoning,
  };
}

/** A model that always searches needs no tool for it. Its sources are then the only sign. */
export const citesTheWeb = (parts: JsonFields[]): boolean =>
  parts.some(
    ({ annotations, citations, search_results: results }) =>
      list(annotations).some(({ type }) => type === 'url_citation') || list(citations ?? results).length > 0,
  );

/** One protocol for asking a model. */
export interface ModelProtocol {
  /** The fields that are passed on. Others can choose another model, lift the cap or raise the price. */
  passed: string[];
  /** The field that holds the conversation. */
  turns: 'messages' | 'input';
  /** The fields that the model's settings decide. One that is undefined is taken out. */
  settings(body: JsonFields, model: Model): JsonFields;
  /** The tools' output in one turn. */
  results(turn: JsonFields): { id: unknown; text: string }[];
  readWhole(body: JsonFields): ModelReply;
  readStream(events: JsonFields[]): ModelReply;
}

/** A request may ask for less than the model's cap. */
export const capped = (asked: unknown, { maxTokens }: Model): number =>
  Math.min(count(asked) || maxTokens, maxTokens);

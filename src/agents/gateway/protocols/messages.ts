import type { Model } from '../../agent.ts';
import { asText, contentText, count, fields, type JsonFields, list, text } from '../json.ts';
import { capped, endOf, type ModelProtocol, type ModelReply, NO_REPLY } from './protocol.ts';

const LEAST_THINKING_TOKENS = 1024;

function read(message: JsonFields): ModelReply {
  const blocks = list(message.content);
  const usage = fields(message.usage);
  const [fresh, cached] = [count(usage.input_tokens), count(usage.cache_read_input_tokens)];
  const written = count(usage.cache_creation_input_tokens) ?? 0;
  const searched = blocks.filter(({ type, name }) => type === 'server_tool_use' && name === 'web_search');
  return {
    text: contentText(blocks),
    reasoning: blocks.map((block) => text(block.thinking)).join(''),
    calls: blocks
      .filter((block) => text(block.type).endsWith('tool_use'))
      .map((block) => ({ name: text(block.name), input: text(block.partial_json) || asText(block.input) })),
    finish: text(message.stop_reason) || undefined,
    end: endOf(text(message.stop_reason)),
    tokens: {
      // Here `input_tokens` leaves out what the cache read or wrote.
      inputTokens: fresh === undefined ? undefined : fresh + (cached ?? 0) + written,
      cachedInputTokens: cached,
      writtenInputTokens: written,
      longWrittenInputTokens: count(fields(usage.cache_creation).ephemeral_1h_input_tokens),
      outputTokens: count(usage.output_tokens),
      reasoningTokens: count(fields(usage.output_tokens_details).thinking_tokens),
      // The service's own count leaves out the searches that failed, which are free.
      searches: count(fields(usage.server_tool_use).web_search_requests) ?? searched.length,
    },
  };
}

function readStream(events: JsonFields[]): ModelReply {
  const blocks = new Map<unknown, JsonFields>();
  const usage = new Map<string, unknown>();
  let finish: unknown;
  for (const event of events) {
    const delta = fields(event.delta);
    if (event.type === 'content_block_start') blocks.set(event.index, { ...fields(event.content_block) });
    const block = blocks.get(event.index);
    if (event.type === 'content_block_delta' && block)
      for (const key of ['text', 'thinking', 'partial_json'])
        block[key] = text(block[key]) + text(delta[key]);
    for (const [key, value] of Object.entries(fields(event.usage ?? fields(event.message).usage)))
      if (value !== null) usage.set(key, value);
    // The first event counts only the output so far.
    if (event.type === 'message_start') usage.delete('output_tokens');
    finish = delta.stop_reason ?? finish;
  }
  const reply = read({
    content: [...blocks.values()],
    usage: Object.fromEntries(usage),
    stop_reason: finish,
  });
  return events.some(({ type }) => type === 'message_stop') ? reply : { ...reply, end: undefined };
}

/** A budget must be under `max_tokens`, and thinking allows no temperature but 1. */
function thinkingWithin(maxTokens: number, body: JsonFields, { temperature = 1 }: Model): JsonFields {
  const thinking = fields(body.thinking);
  if (!thinking.type || thinking.type === 'disabled') return {};
  const isOver = (count(thinking.budget_tokens) ?? 0) >= maxTokens;
  // An edit of the context that clears thinking is an error without it.
  if (temperature !== 1 || (isOver && maxTokens <= LEAST_THINKING_TOKENS))
    return { thinking: undefined, context_management: undefined };
  const half = Math.max(LEAST_THINKING_TOKENS, Math.floor(maxTokens / 2));
  return isOver ? { thinking: { ...thinking, budget_tokens: half } } : {};
}

const PROMPT = [
  'messages',
  'system',
  'tools',
  'tool_choice',
  'thinking',
  'context_management',
  'cache_control',
];

/** Anthropic's messages. */
export const messages: ModelProtocol = {
  passed: [...PROMPT, 'output_config', 'stream', 'stop_sequences', 'temperature', 'top_p', 'top_k'],
  turns: 'messages',
  settings(body, model) {
    const { temperature, effort } = model;
    const maxTokens = capped(body.max_tokens, model);
    return {
      max_tokens: maxTokens,
      ...thinkingWithin(maxTokens, body, model),
      ...(temperature !== undefined && { temperature, top_p: undefined }),
      ...(effort && { output_config: { ...fields(body.output_config), effort } }),
    };
  },
  results: (turn) =>
    list(turn.content)
      .filter((block) => block.type === 'tool_result')
      .map((block) => ({ id: block.tool_use_id, text: contentText(block.content, '\n') })),
  readWhole: read,
  readStream,
};

/** It runs no model, and is free. */
export const countTokens: ModelProtocol = {
  ...messages,
  passed: PROMPT,
  settings: () => ({}),
  readWhole: (body) => (count(body.input_tokens) === undefined ? NO_REPLY : { ...NO_REPLY, end: 'whole' }),
};

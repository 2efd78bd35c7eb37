import { isPlainObject } from 'es-toolkit/predicate';
import type { TracedToolCall } from '../../../store/bench/trace.ts';
import { asText, contentText, fields, type JsonFields, list, text } from '../json.ts';
import { capped, citesTheWeb, endOf, type ModelProtocol, type ModelReply, tokensOf } from './protocol.ts';

/** A piece with an id that is new starts a call: some servers give every call the same index. */
function callsIn(parts: JsonFields[]): TracedToolCall[] {
  const calls: TracedToolCall[] = [];
  const open = new Map<unknown, { id: unknown; call: TracedToolCall }>();
  for (const piece of parts.flatMap((part) => list(part.tool_calls))) {
    const { name, arguments: json, input } = fields(piece.function ?? piece.custom);
    let current = open.get(piece.index);
    if (!current || (name && (piece.index === undefined || (piece.id && piece.id !== current.id)))) {
      current = { id: piece.id, call: { name: '', input: '' } };
      open.set(piece.index, current);
      calls.push(current.call);
    }
    current.call.name ||= text(name);
    current.call.input += asText(json ?? input ?? '');
  }
  return calls;
}

/** A whole reply reads as a stream of one chunk. */
function read(chunks: JsonFields[]): ModelReply {
  const choices = chunks.flatMap((chunk) => list(chunk.choices).slice(0, 1));
  const parts = choices.map((choice) => fields(choice.delta ?? choice.message));
  const joined = (pick: (part: JsonFields) => unknown): string =>
    parts.map((part) => contentText(pick(part))).join('');
  const finish = text(choices.findLast((choice) => choice.finish_reason)?.finish_reason);
  const refusal = joined((part) => part.refusal);
  // Moonshot puts it in the choice.
  const usage = [...choices, ...chunks].map((part) => part.usage).findLast(isPlainObject);
  const isWhole = choices.some((choice) => isPlainObject(choice.message) && !choice.delta);
  return {
    text: joined((part) => part.content) + refusal,
    reasoning: joined((part) => part.reasoning_content ?? part.reasoning),
    calls: callsIn(parts),
    finish: finish || undefined,
    end: refusal ? 'refusal' : endOf(finish || (isWhole ? 'stop' : '')),
    tokens: tokensOf(fields(usage), 'prompt', 'completion'),
    hasUncountedSearches: citesTheWeb([...chunks, ...parts]),
  };
}

/** OpenAI's chat completions. */
export const chat: ModelProtocol = {
  passed: [
    ...['messages', 'tools', 'tool_choice', 'parallel_tool_calls', 'response_format', 'stream', 'stop'],
    ...['temperature', 'top_p', 'top_k', 'min_p', 'seed', 'frequency_penalty', 'presence_penalty'],
    ...['reasoning_effort', 'verbosity', 'prompt_cache_key'],
  ],
  turns: 'messages',
  settings: (body, model) => ({
    // Ollama knows only this name. A service that wants the newer one says so, and then gets it.
    max_tokens: capped(body.max_completion_tokens ?? body.max_tokens, model),
    temperature: model.temperature ?? body.temperature,
    reasoning_effort: model.effort ?? body.reasoning_effort,
    stream_options: body.stream ? { include_usage: true } : undefined,
  }),
  results: (turn) =>
    turn.role === 'tool' ? [{ id: turn.tool_call_id, text: contentText(turn.content, '\n') }] : [],
  readWhole: (body) => read([body]),
  readStream: read,
};

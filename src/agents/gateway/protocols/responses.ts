import type { TracedToolCall } from '../../../store/bench/trace.ts';
import { asText, contentText, fields, type JsonFields, list, text } from '../json.ts';
import { capped, citesTheWeb, endOf, type ModelProtocol, type ModelReply, tokensOf } from './protocol.ts';

const FREE_ACTIONS = ['open_page', 'find_in_page'];

const callOf = (item: JsonFields): TracedToolCall => ({
  name: text(item.name) || text(item.type).replace(/_call$/, ''),
  input: asText(item.arguments ?? item.input ?? item.action ?? item.operation ?? item.code),
});

function read(response: JsonFields): ModelReply {
  const items = list(response.output);
  const ofType = (type: string): JsonFields[] => items.filter((item) => item.type === type);
  const parts = ofType('message').flatMap((item) => list(item.content));
  const finish = text(fields(response.incomplete_details).reason) || text(response.status);
  const isRefusal = finish === 'content_filter' || parts.some((part) => part.type === 'refusal');
  const calls = ofType('web_search_call');
  const searches = calls.filter(({ action }) => !FREE_ACTIONS.includes(text(fields(action).type))).length;
  let end: ModelReply['end'];
  if (response.status === 'completed') end = isRefusal ? 'refusal' : 'whole';
  if (response.status === 'incomplete')
    end = isRefusal ? 'refusal' : endOf(finish === 'incomplete' ? 'length' : finish);
  return {
    text: contentText(parts),
    reasoning: contentText(
      ofType('reasoning').flatMap((item) => [...list(item.summary), ...list(item.content)]),
      '\n',
    ),
    calls: items.filter((item) => text(item.type).endsWith('_call')).map(callOf),
    finish: finish || undefined,
    end,
    tokens: { ...tokensOf(fields(response.usage), 'input', 'output'), searches },
    hasUncountedSearches: calls.length === 0 && citesTheWeb(parts),
  };
}

/** OpenAI's Responses. */
export const responses: ModelProtocol = {
  passed: [
    ...['input', 'instructions', 'tools', 'tool_choice', 'parallel_tool_calls', 'text', 'stream', 'store'],
    ...['temperature', 'top_p', 'reasoning', 'include', 'truncation', 'prompt_cache_key'],
  ],
  turns: 'input',
  settings: (body, model) => ({
    max_output_tokens: capped(body.max_output_tokens, model),
    temperature: model.temperature ?? body.temperature,
    reasoning: model.effort ? { ...fields(body.reasoning), effort: model.effort } : body.reasoning,
  }),
  results: ({ type, call_id: id, output }) =>
    text(type).endsWith('_call_output')
      ? [{ id, text: contentText(output, '\n').trim() || asText(output) }]
      : [],
  readWhole: read,
  readStream(events) {
    const last = fields(events.findLast((event) => event.response)?.response);
    // Clients act on these, and the last event need not repeat them.
    const done = events.filter(({ type }) => type === 'response.output_item.done').map(({ item }) => item);
    return read(done.length > 0 ? { ...last, output: done } : last);
  },
};
